"""Streaming sketches: membership, counts, distinct keys, top keys, quantiles and samples.

A sketch that is built here has the same bytes as one from C++, the command line, Spark or SQL.
"""

from ._core import *  # noqa: F403
from ._core import Sketch, _decode
from ._core import __version__ as __version__
from ._records import Bounds as Bounds
from ._records import Item as Item


# Pickles name this function, so it has to belong to the public module.
def from_bytes(data: bytes | bytearray | memoryview) -> Sketch:
    """The sketch that these bytes hold, of whatever kind."""
    return _decode(data)
