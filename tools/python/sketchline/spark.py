"""Sketches of Spark DataFrames. docs/spark.md says what is shuffled."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar, cast

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import Column, DataFrame, functions, types

from . import Error, Sketch, from_bytes

if TYPE_CHECKING:
    from ._core import _Adds, _Filter

__all__ = ["build", "build_by", "prefilter"]

_Model = TypeVar("_Model", bound="_Adds")
_Batches = Iterable[pa.RecordBatch]

# The most partitions whose sketches one task merges.
_FAN_IN = 16
# Rows are grouped this many at a time, which bounds a task's memory.
_GROUPED_ROWS = 1 << 20
_BATCH_BYTES = 32 << 20
# What the driver collects in one job, and a task of `build_by` holds for one group.
_GATHERED_BYTES = 64 << 20
# `build` moves sketches in pieces, so that no JVM ever holds a whole one.
_PIECE_BYTES = 4 << 20

_KEY, _WEIGHT, _PART, _SKETCH, _PIECE = "key", "weight", "part", "sketch", "piece"
_PIECES = f"{_PART} long, {_PIECE} long, {_SKETCH} binary"


def build(
    frame: DataFrame, column: str | Column, model: _Model, *, weight: str | Column | None = None
) -> _Model:
    """The sketch of a column. `model` gives its kind, size and seed, but not its keys."""
    empty = _empty_bytes(model)

    def sketch_partition(batches: _Batches) -> Iterator[pa.RecordBatch]:
        sketch = _load(empty)
        for batch in batches:
            with _checked_later(sketch):
                sketch.update(batch[_KEY], None if weight is None else batch[_WEIGHT])
        yield from _pieces(sketch)

    def merge_partition(batches: _Batches) -> Iterator[pa.RecordBatch]:
        pieces = (row for batch in batches for row in batch.to_pylist())
        yield from _pieces(_merged(empty, _whole_sketches(pieces)))

    rows = _select(frame, [], column, weight)
    parts, count = _counted(rows.mapInArrow(sketch_partition, _PIECES))
    size = _likely_bytes(model, empty)
    while count > max(min(_FAN_IN, _GATHERED_BYTES // size), 1):
        count = math.ceil(count / _FAN_IN)
        parts = parts.repartitionById(count, (functions.col(_PART) % count).cast("int"))
        parts = parts.sortWithinPartitions(_PART, _PIECE).mapInArrow(merge_partition, _PIECES)
    # The driver merges the last few, which saves a round of tasks.
    if size > _GATHERED_BYTES:
        last = parts.repartition(math.ceil(size / _GATHERED_BYTES) * 2).toLocalIterator()
    else:
        last = iter(parts.collect())
    pieces = (row.asDict() for row in sorted(last, key=lambda row: (row[_PART], row[_PIECE])))
    return cast("_Model", _checked(_merged(empty, _whole_sketches(pieces))))


def build_by(
    frame: DataFrame,
    by: str | Sequence[str],
    column: str | Column,
    model: "_Adds",
    *,
    weight: str | Column | None = None,
) -> DataFrame:
    """A row for each group: the columns `by`, and `sketch` with the bytes of its sketch."""
    by = [by] if isinstance(by, str) else list(by)
    titles = frame.select(*by).columns
    if not titles or _SKETCH in (title.lower() for title in titles):
        raise ValueError(f"`by` needs at least one column, and none that is called {_SKETCH}")
    empty = _empty_bytes(model)
    rows = _select(frame, by, column, weight)
    names = rows.columns[: len(by)]
    lists = [(name, "list") for name in rows.columns[len(names) :]]

    def sketch_groups(batches: _Batches) -> Iterator[pa.RecordBatch]:
        blank = _load(empty)
        for table in _tables(batches):
            groups = table.group_by(names, use_threads=False).aggregate(lists)

            def sketch_of(*values: pa.ListScalar) -> bytes:
                sketch = blank.copy()
                with _checked_later(sketch):
                    sketch.update(*(value.values for value in values))
                return sketch.to_bytes()

            columns = (groups[f"{name}_list"] for name, _ in lists)
            labels = groups.select(names).append_column(_PART, _partition(len(groups)))
            yield from _with_sketches(labels, map(sketch_of, *columns))

    fields = rows.schema.fields[: len(names)]
    schema = types.StructType(fields).add(_PART, "long").add(_SKETCH, "binary")
    parts, count = _counted(rows.mapInArrow(sketch_groups, schema))
    fan_in = max(min(_FAN_IN, _GATHERED_BYTES // _likely_bytes(model, empty)), 2)
    while count > fan_in:
        parent = functions.floor(functions.col(_PART) / fan_in)
        parts = _merge_groups(parts.withColumn(_PART, parent), [*names, _PART], empty)
        count = math.ceil(count / fan_in)
    return _merge_groups(parts, names, empty).toDF(*titles, _SKETCH)


def prefilter(frame: DataFrame, column: str | Column, keys: "_Filter") -> DataFrame:
    """The rows whose key may be in a filter. None that is in it is dropped, and nulls all are."""
    keys.contains([])  # Fails here, rather than in every task, if it is no filter.
    _require_keys(frame.select(column).schema.fields[0])
    shared = frame.sparkSession.sparkContext.broadcast(keys)

    def may_match(values: pa.Array) -> pa.Array:
        return pa.array(shared.value.contains(values))

    # PySpark's stubs lack this function.
    probe = functions.arrow_udf(may_match, "boolean")  # type: ignore[attr-defined]
    return frame.where(probe(column))


def _load(data: bytes) -> "_Adds":
    return cast("_Adds", from_bytes(data))


def _empty_bytes(model: Sketch) -> bytes:
    empty = model.copy()
    empty.clear()
    empty.merge(empty)  # Fails here, rather than in a task, for a kind that cannot merge.
    return empty.to_bytes()


def _likely_bytes(model: Sketch, empty: bytes) -> int:
    """Tables have their size from the start. Samples and top keys grow with their capacity."""
    grows = not hasattr(model, "contains")
    return max(len(empty), 64 * int(model.info().get("capacity", 0)) if grows else 0)


def _counted(frame: DataFrame) -> tuple[DataFrame, int]:
    """The same rows, and the number of their partitions.

    To know that number, adaptive execution runs the shuffles that come before. A new query would
    run them again, so the rows are taken from the one that did.
    """
    session, rows = frame.sparkSession, frame._jdf.rdd()
    same = session._jsparkSession.createDataFrame(rows, frame._jdf.schema())
    return DataFrame(same, session), rows.getNumPartitions()


def _require_keys(field: types.StructField) -> None:
    numbers = (types.IntegralType, types.FloatType, types.DoubleType, types.BinaryType)
    # A string with a collation equals other strings, which a sketch would not know.
    if not isinstance(field.dataType, numbers) and field.dataType != types.StringType():
        raise TypeError(
            f"{field.name} is {field.dataType.simpleString()}; "
            "cast it to an integer, a float, a plain string or binary"
        )


def _select(
    frame: DataFrame, by: list[str], column: str | Column, weight: str | Column | None
) -> DataFrame:
    values = [column] if weight is None else [column, weight]
    rows = frame.select(*by, *values)
    for field in rows.schema.fields[len(by) :]:
        _require_keys(field)
    # The user's names might clash with ours, or have dots, which mapInArrow cannot take.
    return rows.toDF(*(f"by{i}" for i in range(len(by))), *[_KEY, _WEIGHT][: len(values)])


def _partition(rows: int) -> pa.Array:
    task = cast("TaskContext", TaskContext.get())
    return pa.repeat(task.partitionId(), rows)


def _tables(batches: _Batches) -> Iterator[pa.Table]:
    waiting: list[pa.RecordBatch] = []
    rows = 0
    for batch in batches:
        waiting.append(batch)
        rows += len(batch)
        if rows >= _GROUPED_ROWS:
            yield pa.Table.from_batches(waiting)
            waiting, rows = [], 0
    if waiting:
        yield pa.Table.from_batches(waiting)


def _with_sketches(labels: pa.Table, sketches: Iterable[bytes]) -> Iterator[pa.RecordBatch]:
    """The labels, each with its sketch, in batches of bounded size."""
    waiting: list[bytes] = []
    size = 0
    for done, sketch in enumerate(sketches, 1):
        waiting.append(sketch)
        size += len(sketch)
        if size >= _BATCH_BYTES or done == len(labels):
            rows = labels.slice(done - len(waiting), len(waiting))
            yield from rows.append_column(_SKETCH, pa.array(waiting)).to_batches()
            waiting, size = [], 0


def _pieces(sketch: Sketch) -> Iterator[pa.RecordBatch]:
    data = sketch.to_bytes()
    for number, start in enumerate(range(0, len(data), _PIECE_BYTES)):
        piece = data[start : start + _PIECE_BYTES]
        yield pa.record_batch({_PART: _partition(1), _PIECE: [number], _SKETCH: [piece]})


def _whole_sketches(pieces: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    for _, own in itertools.groupby(pieces, key=lambda piece: piece[_PART]):
        yield b"".join(piece[_SKETCH] for piece in own)


def _merged(empty: bytes, sketches: Iterable[bytes]) -> Sketch:
    parts = map(from_bytes, sketches)
    whole = next(parts, None) or from_bytes(empty)
    for part in parts:
        with _checked_later(whole):
            whole.merge(part)
    return whole


@contextmanager
def _checked_later(sketch: Sketch) -> Iterator[None]:
    """Leaves a filter past its capacity for the result to report, so that no task is retried."""
    try:
        yield
    except Error as error:
        if error.code != "full" or not sketch.info().get("over_capacity"):
            raise


def _checked(sketch: Sketch) -> Sketch:
    info = sketch.info()
    if info.get("over_capacity"):
        raise Error(f"the filter got more different keys than its capacity of {info['capacity']}")
    return sketch


def _merge_groups(parts: DataFrame, by: list[str], empty: bytes) -> DataFrame:
    def merge(batches: _Batches) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            sketches = (
                _checked(_merged(empty, some.as_py())).to_bytes() for some in batch[_SKETCH]
            )
            yield from _with_sketches(pa.table(batch).select(by), sketches)

    # They are sorted so that a kind whose merges depend on order gives the same result each time.
    lists = parts.groupBy(*by).agg(
        functions.sort_array(functions.collect_list(_SKETCH)).alias(_SKETCH)
    )
    schema = types.StructType(lists.schema.fields[: len(by)]).add(_SKETCH, "binary")
    return lists.mapInArrow(merge, schema)
