"""Sketches of Spark DataFrames. docs/spark.md says what is shuffled."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar, cast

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
_KEY, _WEIGHT, _PART, _SKETCH = "key", "weight", "part", "sketch"


def build(
    frame: DataFrame, column: str | Column, model: _Model, *, weight: str | Column | None = None
) -> _Model:
    """The sketch of a column. `model` gives its kind, size and seed, but not its keys."""
    empty = _empty_bytes(model)

    def sketch_partition(batches: _Batches) -> Iterator[pa.RecordBatch]:
        sketch = _load(empty)
        for batch in batches:
            sketch.update(batch[_KEY], None if weight is None else batch[_WEIGHT])
        yield pa.record_batch({_PART: _partition(1), _SKETCH: [sketch.to_bytes()]})

    rows = _select(frame, [], column, weight)
    parts = rows.mapInArrow(sketch_partition, f"{_PART} long, {_SKETCH} binary")
    parts = _merge_down(parts, [], rows.rdd.getNumPartitions())
    # The driver merges the last few, which saves a round of tasks.
    last = sorted(parts.collect())
    return cast("_Model", _checked(_merged([empty, *(row[_SKETCH] for row in last)])))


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
                sketch.update(*(value.values for value in values))
                return sketch.to_bytes()

            columns = (groups[f"{name}_list"] for name, _ in lists)
            labels = groups.select(names).append_column(_PART, _partition(len(groups)))
            yield from _with_sketches(labels, map(sketch_of, *columns))

    fields = rows.schema.fields[: len(names)]
    schema = types.StructType(fields).add(_PART, "long").add(_SKETCH, "binary")
    parts = _merge_down(rows.mapInArrow(sketch_groups, schema), names, rows.rdd.getNumPartitions())
    return _merge_groups(parts, names).toDF(*titles, _SKETCH)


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


def _merged(sketches: Sequence[bytes]) -> Sketch:
    whole = from_bytes(sketches[0])
    for part in sketches[1:]:
        whole.merge(from_bytes(part))
    return whole


def _checked(sketch: Sketch) -> Sketch:
    info = sketch.info()
    if info.get("over_capacity"):
        raise Error(f"the filter got more different keys than its capacity of {info['capacity']}")
    return sketch


def _merge_groups(parts: DataFrame, by: list[str]) -> DataFrame:
    def merge(batches: _Batches) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            sketches = (_checked(_merged(some.as_py())).to_bytes() for some in batch[_SKETCH])
            yield from _with_sketches(pa.table(batch).select(by), sketches)

    # They are sorted so that a kind whose merges depend on order gives the same result each time.
    lists = parts.groupBy(*by).agg(
        functions.sort_array(functions.collect_list(_SKETCH)).alias(_SKETCH)
    )
    schema = types.StructType(lists.schema.fields[: len(by)]).add(_SKETCH, "binary")
    return lists.mapInArrow(merge, schema)


def _merge_down(parts: DataFrame, by: list[str], partitions: int) -> DataFrame:
    """Merges neighbouring partitions, a level at a time, until few are left for each group."""
    while partitions > _FAN_IN:
        parent = functions.floor(functions.col(_PART) / _FAN_IN)
        parts = _merge_groups(parts.withColumn(_PART, parent), [*by, _PART])
        partitions = math.ceil(partitions / _FAN_IN)
    return parts
