"""Every way to hand keys over gives the same sketch."""

import array
import datetime
import decimal
import uuid

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sketchline


def bytes_of(keys, weights=None):
    sketch = sketchline.CountMin(width=512)
    sketch.update(keys, weights)
    return sketch.to_bytes()


def one_by_one(keys):
    sketch = sketchline.CountMin(width=512)
    for key in keys:
        sketch.add(key)
    return sketch.to_bytes()


RANDOM = np.random.default_rng(1)
NUMBERS = RANDOM.integers(0, 100, 40_000).tolist()
TEXTS = [None if n % 7 == 0 else "é\0x" * (n % 9) for n in NUMBERS]
WITH_NULLS = [None if n % 7 == 0 else n - 50 for n in NUMBERS]


@pytest.mark.parametrize("dtype", [*"bBhHiIlLqQefd", ">i4", ">f8", object])
def test_numpy_arrays_of_any_type_and_stride(dtype):
    values = np.array(NUMBERS, dtype=dtype)
    assert bytes_of(values) == one_by_one(NUMBERS) == one_by_one(values)
    assert bytes_of(values[::-2]) == one_by_one(NUMBERS[::-2])
    assert bytes_of(values[:0]) == one_by_one([])


def test_other_buffers_and_iterables():
    packed = np.zeros(len(NUMBERS), dtype=[("pad", "u1"), ("key", "<i8")])
    packed["key"] = NUMBERS
    for source in (packed["key"], array.array("H", NUMBERS), iter(NUMBERS), tuple(NUMBERS)):
        assert bytes_of(source) == one_by_one(NUMBERS)
    assert bytes_of(np.array(["a", "bc"])) == bytes_of(np.array([b"a", b"bc"]))
    assert bytes_of(np.ma.array([1, 2, 3], mask=[0, 1, 0])) == one_by_one([1, 3])


SOURCES = {
    "list": list,
    "array": pa.array,
    "slice": lambda keys: pa.array(keys[:3] + keys)[3:],
    "chunks": lambda keys: pa.chunked_array([keys[:101], keys[101:]]),
    "dictionary": lambda keys: pa.array(keys).dictionary_encode(),
    "table": lambda keys: pa.table({"key": keys[:3] + keys})[3:],
    "struct": lambda keys: pa.StructArray.from_arrays([keys[:3] + keys], ["key"])[3:],
    "pandas": pd.Series,
    "pandas array": pd.array,
    "pandas index": pd.Index,
    "pandas frame": lambda keys: pd.DataFrame({"key": keys}, index=NUMBERS),
    "pandas categories": lambda keys: pd.Series(keys, dtype="category"),
    "polars": pl.Series,
    "polars frame": lambda keys: pl.DataFrame({"key": keys}),
    "duckdb": lambda keys: duckdb.from_arrow(pa.table({"key": keys})),
}


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
@pytest.mark.parametrize("keys", [TEXTS, WITH_NULLS], ids=["text", "numbers"])
def test_arrow_data_with_nulls(source, keys):
    assert bytes_of(source(keys)) == one_by_one(keys)
    assert bytes_of(source(keys), source(NUMBERS)) == bytes_of(keys, np.array(NUMBERS))
    counts = sketchline.from_bytes(one_by_one(keys))
    assert counts.estimate(source(keys)).tolist() == [counts.estimate(key) for key in keys]


def test_a_series_of_mixed_objects_gives_each_as_it_is():
    mixed = [1, "a", b"b", 2**63, 0.5]
    assert bytes_of(pd.Series([*mixed, None, float("nan"), pd.NA])) == one_by_one(mixed)


def test_nan_among_text_is_a_missing_value():
    nan = float("nan")
    for keys in (["a", nan], [nan, "a"], np.array(["a", nan], dtype=object)):
        seen = sketchline.BloomFilter(capacity=10)
        seen.update(keys)
        seen.add(nan)
        seen.update([nan])
        assert seen.contains(["a", nan]).tolist() == [True, False]
        assert nan not in seen
        with pytest.raises(sketchline.Error, match="holds only strings"):
            seen.contains([1, 2])
    assert bytes_of([1, nan]) == bytes_of(np.array([1, nan])) != bytes_of([1])


def test_keys_keep_their_identity():
    large = [2**63 + i for i in range(1000)]
    for keys in (large, np.array(large, dtype=np.uint64), pa.array(large, pa.uint64())):
        counter = sketchline.HyperLogLog()
        counter.update(keys)
        assert counter.estimate() == 1000
    top = sketchline.TopK()
    top.update(np.float32([0.25, 0.5, 0.75, 0.1]))
    top.update(["", b"", b"\xff", 2**64 - 1, -1, -1.0, np.int8(-1), np.float32(0.1), None])
    found = {item.key: item.estimate for item in top.top(20)}
    tenth = float(np.float32(0.1))
    assert found == {0.25: 1, 0.5: 1, 0.75: 1, tenth: 2, "": 2, b"\xff": 1, 2**64 - 1: 1, -1: 3}


@pytest.mark.parametrize(
    "key",
    [
        True,
        np.True_,
        1j,
        (1, 2),
        decimal.Decimal(1),
        datetime.date(2020, 1, 1),
        np.datetime64("2020"),
        np.timedelta64(1, "s"),
        np.longdouble(1),
    ],
    ids=repr,
)
def test_an_unsupported_key_raises(key):
    sketch = sketchline.BloomFilter(capacity=10)
    for call in (sketch.add, sketch.__contains__, lambda key: sketch.update([key])):
        with pytest.raises(TypeError, match="a key must be"):
            call(key)


@pytest.mark.parametrize(
    ("keys", "error", "words"),
    [
        ("text", TypeError, "not one str"),
        (b"bytes", TypeError, "not one bytes"),
        ([2**64], OverflowError, "as text"),
        (["\ud800"], UnicodeEncodeError, "surrogates"),
        (np.zeros((2, 2)), TypeError, "one dimension"),
        (pd.DataFrame({"a": [1], "b": [2]}), TypeError, "one column"),
        (pa.array([1], pa.timestamp("s")), sketchline.Error, "one unit"),
        (pa.array([True]), sketchline.Error, "cast it"),
        (pa.array([uuid.UUID(int=1)]), sketchline.Error, "arrow.uuid"),
        (pd.Series([uuid.UUID(int=1)]), TypeError, "a key must be"),
        (pd.Series(pd.period_range("2020", periods=1)), sketchline.Error, "period"),
        (pl.Series([uuid.UUID(int=1)]), TypeError, "Object"),
        (pl.DataFrame({"key": [uuid.UUID(int=1)]}), TypeError, "Object"),
        (np.ma.array(np.array([1], "datetime64[ns]")), TypeError, "a key must be"),
    ],
)
def test_an_unsupported_batch_raises(keys, error, words):
    with pytest.raises(error, match=words):
        bytes_of(keys)


def test_a_failing_source_shows_its_cause():
    def batches():
        yield pa.record_batch({"key": [1]})
        raise ZeroDivisionError("the cause")

    with pytest.raises(OSError, match="the cause"):
        bytes_of(pa.RecordBatchReader.from_batches(pa.schema({"key": pa.int64()}), batches()))
    with pytest.raises(ZeroDivisionError):
        bytes_of(1 / n for n in (1, 0))


@pytest.mark.parametrize("weight", [-1, 0.5, float("nan"), "1"])
def test_a_bad_weight_changes_nothing(weight):
    sketch = sketchline.CountMin()
    with pytest.raises(sketchline.Error, match="weight"):
        sketch.add("key", weight=weight)
    with pytest.raises(sketchline.Error, match="weight"):
        sketch.update(range(50_000), [1] * 49_999 + [weight])
    with pytest.raises(sketchline.Error, match="2 keys but 1 weights"):
        sketch.update([1, 2], [1])
    assert sketch.total() == 0
