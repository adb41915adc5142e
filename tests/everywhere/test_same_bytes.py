"""One column gives one file through every front end."""

import random
import subprocess

import pytest
import servers

import sketchline
from sketchline.spark import build

PROGRAMS = servers.ROOT / "build/release"
RANDOM = random.Random(1)
COLUMNS = {
    "integers": [RANDOM.randrange(-(2**63), 2**63) >> RANDOM.randrange(64) for _ in range(50_000)],
    "text": [f"naïve {RANDOM.randrange(30_000)}" for _ in range(50_000)],
}


@pytest.fixture(scope="module")
def running():
    with servers.postgres() as sql, servers.spark() as spark:
        yield sql, spark


@pytest.mark.parametrize(
    ("kind", "options", "column"),
    [
        (sketchline.HyperLogLog, {"precision": 12}, "integers"),
        (sketchline.HyperLogLog, {"precision": 12}, "text"),
        (sketchline.BloomFilter, {"capacity": 50_000, "fpr": 0.001}, "integers"),
        (sketchline.BloomFilter, {"capacity": 50_000, "fpr": 0.001}, "text"),
        (sketchline.DDSketch, {}, "integers"),
    ],
)
def test_five_front_ends_give_the_same_bytes(running, tmp_path, kind, options, column):
    sql, spark = running
    keys, is_text = COLUMNS[column], column == "text"
    lines = "".join(f"{key}\n" for key in keys)
    pairs = [f"{name}={value}" for name, value in options.items()]

    def saved_by(*command):
        subprocess.run(command, input=lines.encode(), cwd=tmp_path, check=True)
        return (tmp_path / "saved").read_bytes()

    in_python = kind(**options)
    in_python.update(keys)
    frame = spark.createDataFrame(zip(keys), "key string" if is_text else "key long")
    flags = ["--type", "text" if is_text else "number", *(f"--{pair}" for pair in pairs)]
    built = {
        "C++": saved_by(PROGRAMS / "tools/sketch_lines", kind.kind, "saved", column, *pairs),
        "command line": saved_by(PROGRAMS / "sketchline", "build", kind.kind, "-osaved", *flags),
        "Spark": build(frame.repartition(3), "key", kind(**options)).to_bytes(),
        "SQL": sql.bytes_of(
            f"CREATE TEMP TABLE keys (key {'text' if is_text else 'bigint'});"
            f"COPY keys FROM STDIN;\n{lines}\\.\n"
            f"SELECT sketch_agg('{kind.kind}', key, '{', '.join(pairs)}') FROM keys"
        ),
    }
    assert len(in_python.to_bytes()) > 3000
    assert [name for name, made in built.items() if made != in_python.to_bytes()] == []
