"""The records that sketches answer with."""

from typing import NamedTuple


class Bounds(NamedTuple):
    """The truth lies from `lower` to `upper` with a chance of at least `confidence`."""

    estimate: float
    lower: float
    upper: float
    confidence: float


class Item(NamedTuple):
    """A common key, with its estimated count and the bounds of that."""

    key: int | float | str | bytes
    estimate: int
    lower: int
    upper: int
