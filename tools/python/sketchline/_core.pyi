from collections.abc import Iterable
from os import PathLike
from typing import Any, ClassVar, Literal, Protocol, TypeAlias, overload, type_check_only

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self

from ._records import Bounds, Item

@type_check_only
class _ArrowArray(Protocol):
    def __arrow_c_array__(self) -> object: ...

@type_check_only
class _ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...

_Key: TypeAlias = int | float | str | bytes | np.number[Any] | None
_Keys: TypeAlias = Iterable[_Key] | _ArrowArray | _ArrowStream
_Layout: TypeAlias = Literal["automatic", "blocked", "classic"]
_Format: TypeAlias = Literal["parquet-bloom", "redis-hll", "datasketches-hll", "postgres-hll"]
_ValueType: TypeAlias = Literal[
    "boolean", "int16", "int32", "int64", "float32", "float64", "text", "bytes", "utf16le", "hash"
]
_Option: TypeAlias = int | float | str | bool | None

__version__: str

class Error(ValueError):
    code: str

def load(path: str | PathLike[str]) -> Sketch: ...
def import_sketch(
    format: _Format,
    data: bytes | bytearray | memoryview | str,
    *,
    value_type: _ValueType | None = None,
    seed: int | None = None,
) -> Any: ...
def export_sketch(format: _Format, sketch: Sketch) -> bytes: ...
def _decode(data: bytes | bytearray | memoryview) -> Sketch: ...

class Sketch:
    kind: ClassVar[str]
    @property
    def seed(self) -> int: ...
    @property
    def size_bytes(self) -> int: ...
    def info(self) -> dict[str, bool | int | float | str]: ...
    def merge(self, other: Self) -> None: ...
    def can_merge(self, other: Sketch) -> bool: ...
    def __or__(self, other: Self) -> Self: ...
    def __ior__(self, other: Self) -> Self: ...
    def clear(self) -> None: ...
    def copy(self) -> Self: ...
    def to_bytes(self) -> bytes: ...
    def save(self, path: str | PathLike[str]) -> None: ...

@type_check_only
class _Adds(Sketch):
    def add(self, key: _Key, /, weight: int = 1) -> None: ...
    def update(self, keys: _Keys, weights: _Keys | None = None) -> None: ...

@type_check_only
class _Filter(_Adds):
    def __contains__(self, key: _Key) -> bool: ...
    @overload
    def contains(self, keys: _Key) -> bool: ...  # type: ignore[overload-overlap]
    @overload
    def contains(self, keys: _Keys) -> NDArray[np.bool_]: ...

@type_check_only
class _Deduplicates(_Filter):
    @overload
    def add_if_new(self, keys: _Key) -> bool: ...  # type: ignore[overload-overlap]
    @overload
    def add_if_new(self, keys: _Keys) -> NDArray[np.bool_]: ...

@type_check_only
class _Removes(_Filter):
    def __init__(self, *, capacity: int, fpr: float = 0.01, seed: int = 0) -> None: ...
    @overload
    def remove(self, keys: _Key) -> bool: ...  # type: ignore[overload-overlap]
    @overload
    def remove(self, keys: _Keys) -> NDArray[np.bool_]: ...

@type_check_only
class _Distinct(_Adds):
    def estimate(self) -> float: ...
    def bounds(self, confidence: float = 0.99) -> Bounds: ...

@type_check_only
class _Overlaps(_Distinct):
    def estimate_intersection(self, other: Self, confidence: float = 0.99) -> Bounds: ...

@type_check_only
class _Weighted(_Adds):
    def total(self) -> int: ...

@type_check_only
class _Counts(_Weighted):
    @overload
    def estimate(self, key: _Key, /) -> int: ...  # type: ignore[overload-overlap]
    @overload
    def estimate(self, keys: _Keys, /) -> NDArray[np.uint64]: ...
    def count_bounds(self, key: _Key, confidence: float = 0.99) -> Bounds: ...

@type_check_only
class _Top(_Weighted):
    def top(self, count: int = 10) -> list[Item]: ...
    def above(self, share: float, *, certain: bool = False) -> list[Item]: ...

@type_check_only
class _Quantiles(_Weighted):
    def quantile(self, q: float) -> float: ...
    def quantile_bounds(self, q: float) -> Bounds: ...
    def rank(self, value: float) -> float: ...
    def rank_bounds(self, value: float) -> Bounds: ...

@type_check_only
class _Sample(_Weighted):
    def sample(self) -> list[int | float | str | bytes]: ...

class BloomFilter(_Deduplicates, _Distinct):
    def __init__(
        self,
        *,
        capacity: int | None = None,
        fpr: float | None = None,
        bits: int | None = None,
        probes: int | None = None,
        layout: _Layout = "automatic",
        seed: int = 0,
    ) -> None: ...
    def intersect(self, other: Self) -> None: ...
    def __and__(self, other: Self) -> Self: ...
    def __iand__(self, other: Self) -> Self: ...
    def fold(self, fpr: float | None = None) -> None: ...

class CuckooFilter(_Removes):
    @overload
    def try_add(self, keys: _Key) -> bool: ...  # type: ignore[overload-overlap]
    @overload
    def try_add(self, keys: _Keys) -> NDArray[np.bool_]: ...
    def count(self, key: _Key) -> int: ...

class CountingBloom(_Removes, _Distinct): ...

class ScalableBloom(_Deduplicates):
    def __init__(self, *, capacity: int = 4096, fpr: float = 0.01, seed: int = 0) -> None: ...

class CountMin(_Counts, _Top):
    def __init__(
        self,
        *,
        epsilon: float | None = None,
        delta: float | None = None,
        bytes: int | None = None,
        width: int | None = None,
        depth: int | None = None,
        top: int = 0,
        layout: _Layout = "automatic",
        update: Literal["conservative", "plain"] = "conservative",
        wide: bool = False,
        seed: int = 0,
    ) -> None: ...

class HyperLogLog(_Overlaps):
    def __init__(self, *, precision: int = 14, dense: bool = False, seed: int = 0) -> None: ...

class ExaLogLog(_Overlaps):
    def __init__(self, *, precision: int = 12, dense: bool = False, seed: int = 0) -> None: ...

class TopK(_Counts, _Top):
    def __init__(self, *, capacity: int = 8192, seed: int = 0) -> None: ...

class DDSketch(_Quantiles):
    def __init__(self, *, relative_error: float = 0.01, seed: int = 0) -> None: ...

class TDigest(_Quantiles):
    def __init__(self, *, compression: int = 200, seed: int = 0) -> None: ...

class Reservoir(_Sample):
    def __init__(self, *, capacity: int = 1000, seed: int = 0) -> None: ...

class SlidingWindow(_Deduplicates, _Top, _Quantiles, _Sample):
    def __init__(
        self,
        *,
        of: type[Sketch] | str,
        length: int,
        panes: int = 8,
        max_jump: int | None = None,
        start: int | None = None,
        seed: int = 0,
        **options: _Option,
    ) -> None: ...
    @overload
    def update(self, keys: _Keys, weights: _Keys | None = None) -> None: ...
    @overload
    def update(self, keys: _Keys, *, times: _Keys) -> None: ...
    def advance_to(self, time: int) -> None: ...
    def reset_clock(self, time: int) -> None: ...
    def estimate(self, keys: _Key | _Keys = ..., /) -> Any: ...
    def count_bounds(self, key: _Key, confidence: float = 0.99) -> Bounds: ...
    def bounds(self, confidence: float = 0.99) -> Bounds: ...

class RateLimiter(_Counts):
    def __init__(
        self,
        *,
        limit: int,
        length: int,
        traffic: int,
        slack: float = 0.25,
        panes: int = 4,
        max_jump: int | None = None,
        start: int | None = None,
        seed: int = 0,
    ) -> None: ...
    def advance_to(self, time: int) -> None: ...
    def reset_clock(self, time: int) -> None: ...
    @overload
    def allow(self, time: int, keys: _Key, cost: int = 1) -> bool: ...  # type: ignore[overload-overlap]
    @overload
    def allow(self, time: int, keys: _Keys, cost: int = 1) -> NDArray[np.bool_]: ...
    def remaining(self, key: _Key) -> int: ...

class Grouped(Sketch):
    def __init__(
        self,
        *,
        of: type[Sketch] | str,
        label: str = "",
        by: str = "",
        seed: int = 0,
        **options: _Option,
    ) -> None: ...
    def update(self, keys: _Keys, weights: _Keys | None = None, *, groups: _Keys) -> None: ...
    def set_by(self, columns: str) -> None: ...
    def total(self) -> int: ...
    def get(self, group: _Key) -> Any: ...
    def groups(self) -> dict[int | float | str | bytes, Sketch]: ...

class ParquetBloom(_Filter, _Distinct):
    def __init__(
        self,
        *,
        value_type: _ValueType,
        capacity: int | None = None,
        fpr: float | None = None,
        bytes: int | None = None,
    ) -> None: ...

class RedisHll(_Distinct):
    def __init__(self) -> None: ...

class DataSketchesHll(_Distinct):
    def __init__(self, *, value_type: _ValueType, precision: int = 12) -> None: ...

class PostgresHll(_Distinct):
    def __init__(
        self,
        *,
        value_type: _ValueType,
        precision: int = 11,
        regwidth: int = 5,
        expthresh: int = -1,
        sparseon: bool = True,
        seed: int = 0,
    ) -> None: ...
