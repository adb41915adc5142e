"""`sketchline.spark` beside Spark's own distinct counters, on two executors."""

import tempfile
from functools import partial

import servers
from pyspark.sql import DataFrame, functions
from timing import header, race, row

import sketchline
from sketchline.spark import build, build_by

ROWS = 50_000_000


def ours(frame: DataFrame, column: str, by: list[str]) -> object:
    model = sketchline.HyperLogLog(precision=14)
    return build_by(frame, by, column, model).collect() if by else build(frame, column, model)


def approx_count_distinct(frame: DataFrame, column: str, by: list[str]) -> object:
    # This standard error gives the same 2^14 registers.
    return frame.groupBy(*by).agg(functions.approx_count_distinct(column, 0.009)).collect()


def hll_sketch_agg(frame: DataFrame, column: str, by: list[str]) -> object:
    return frame.groupBy(*by).agg(functions.hll_sketch_agg(column, 14)).collect()


def compare(label: str, frame: DataFrame, column: str, by: list[str]) -> None:
    jobs = [
        partial(job, frame, column, by) for job in (ours, approx_count_distinct, hll_sketch_agg)
    ]
    own, *others = race(jobs, 3)
    shown = (f"{time:.1f} s, **{time / own:.2f}x**" for time in others)
    row(label, str(frame.rdd.getNumPartitions()), f"{own:.1f} s", *shown)


if __name__ == "__main__":
    with servers.spark() as spark, tempfile.TemporaryDirectory() as folder:
        made = spark.range(ROWS, numPartitions=4).selectExpr(
            "xxhash64(id % 10000000) AS visitor",
            "concat('/page/', id * 7919 % 1000003) AS page",
            "id % 101 AS part",
        )
        made.write.parquet(folder, mode="overwrite")
        events = spark.read.parquet(folder)
        header(
            "Distinct count of",
            "Partitions",
            "Sketchline",
            "approx_count_distinct",
            "hll_sketch_agg",
        )
        compare("integers", events, "visitor", [])
        compare("strings", events, "page", [])
        compare("integers, in 101 groups", events, "visitor", ["part"])
        compare("integers, not from a file", spark.range(ROWS, numPartitions=64), "id", [])
