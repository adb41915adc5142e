import numpy as np
import pytest
import servers
from pages import code_of
from pyspark.sql import functions

import sketchline
from sketchline.spark import build, build_by, prefilter

ROWS = 200_000


@pytest.fixture(scope="module")
def spark():
    with servers.spark() as session:
        yield session


@pytest.fixture(scope="module")
def events(spark):
    """Enough partitions for a level of merges on the executors."""
    return spark.range(ROWS, numPartitions=20).selectExpr(
        "if(id % 10 = 0, null, id * 46116860184273) AS user",
        "nullif(id % 3, 2) AS `a.group`",
        "id % 5 AS size",
    )


IDS = np.array([n for n in range(ROWS) if n % 10])
USERS = IDS * 46116860184273


def serial(model, *columns):
    sketch = model.copy()
    sketch.update(*columns)
    return sketch.to_bytes()


@pytest.mark.parametrize(
    "model",
    [sketchline.HyperLogLog(seed=5), sketchline.BloomFilter(capacity=ROWS)],
    ids=["hll", "bloom"],
)
def test_a_build_has_the_bytes_of_one_process(events, model):
    assert build(events, "user", model).to_bytes() == serial(model, USERS)


def test_weights_expressions_and_no_rows(events):
    model = sketchline.CountMin(update="plain")
    text = functions.col("user").cast("string")
    built = build(events.coalesce(2), text, model, weight="size")
    assert built.to_bytes() == serial(model, map(str, USERS), IDS % 5)
    assert build(events.limit(0), "user", built).total() == 0


def test_each_group_has_the_bytes_of_one_process(events):
    model = sketchline.DDSketch()
    rows = build_by(events, "`a.group`", "user", model, weight="size").collect()
    assert {row["a.group"]: bytes(row.sketch) for row in rows} == {
        name: serial(model, USERS[group == IDS % 3], IDS[group == IDS % 3] % 5)
        for group, name in enumerate([0, 1, None])
    }


def test_a_filter_drops_no_row_of_the_join(spark, events):
    wanted = spark.createDataFrame([(int(user),) for user in USERS[:1000]], "user long")
    keys = build(wanted, "user", sketchline.BloomFilter(capacity=1000))
    kept = prefilter(events, "user", keys)
    assert kept.join(wanted, "user").count() == 1000
    assert kept.count() == keys.contains(USERS).sum() < 4000


@pytest.mark.parametrize("partitions", [3, 20])
def test_shuffles_upstream_run_once(spark, partitions):
    calls = spark.sparkContext.accumulator(0)

    def counting(batches):
        for batch in batches:
            calls.add(len(batch))
            yield batch

    rows = spark.range(100, numPartitions=2).mapInArrow(counting, "id long").repartition(partitions)
    assert build(rows, "id", sketchline.HyperLogLog()).estimate() == 100
    assert calls.value == 100
    assert build_by(rows, "id", "id", sketchline.HyperLogLog()).count() == 100
    assert calls.value == 200


def test_sixteen_filters_may_be_more_than_the_driver_collects(spark):
    model = sketchline.BloomFilter(capacity=55_000_000)
    assert 16 * model.size_bytes > 1 << 30
    rows = spark.range(1000, numPartitions=16)
    assert build(rows, "id", model).to_bytes() == serial(model, np.arange(1000))


def test_mistakes_name_their_cause(events):
    with pytest.raises(TypeError, match="is date; cast it"):
        build(events, functions.current_date(), sketchline.HyperLogLog())
    with pytest.raises(sketchline.Error, match="cannot be merged"):
        build(events, "user", sketchline.ScalableBloom())
    with pytest.raises(sketchline.Error, match="capacity of 100"):
        build(events.coalesce(1), "user", sketchline.BloomFilter(capacity=100))


def test_the_page_runs(spark):
    exec(code_of("spark.md", "python"), {})
