"""Each format against the real program, both ways, with keys that are added on both sides."""

import decimal
import os
import subprocess

import datasketches
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import servers
from pages import code_of

from sketchline import export_sketch, import_sketch

SIZES = [0, 1, 5, 100, 300, 1200, 30_000]


def overlapping(size):
    """Three runs of keys, each of which repeats half of the one before."""
    return [range(start - 50, start - 50 + size) for start in (0, size // 2, size)]


def test_a_decimal_is_the_bytes_that_the_page_says(tmp_path):
    prices = [decimal.Decimal("12.34"), decimal.Decimal("-0.05")]
    table = pa.table({"price": pa.array(prices, pa.decimal128(9, 2))})
    pq.write_table(table, tmp_path / "t", bloom_filter_options={"price": {"ndv": 1000}})
    metadata = pq.read_metadata(tmp_path / "t")
    chunk, length = metadata.row_group(0).column(0), metadata.schema.column(0).length
    stored = (tmp_path / "t").read_bytes()[chunk.bloom_filter_offset :][: chunk.bloom_filter_length]
    seen = import_sketch("parquet-bloom", stored, value_type="text")
    keys = [cents.to_bytes(length, "big", signed=True) for cents in (1234, -5, 7)]
    assert seen.contains(keys).tolist() == [True, True, False]


@pytest.fixture(scope="module")
def redis():
    with servers.redis() as server:
        yield server


@pytest.fixture(scope="module")
def sql():
    with servers.postgres() as server:
        server("CREATE EXTENSION hll")
        yield server


@pytest.mark.parametrize("size", SIZES)
def test_redis(redis, size):
    first, second, third = overlapping(size)
    redis("DEL", "theirs", "all")
    redis("PFADD", "theirs", *map(str, first))
    redis("PFCOUNT", "theirs")  # Fills the cache, which the next keys must not leave standing.
    ours = import_sketch("redis-hll", redis("GET", "theirs"))
    ours.update(second)
    redis("SET", "theirs", last=export_sketch("redis-hll", ours))
    assert int(redis("PFCOUNT", "theirs")) == ours.estimate()
    redis("PFADD", "theirs", *map(str, third))
    redis("PFADD", "all", *map(str, {*first, *second, *third}))
    ours.update(map(str, third))
    for key in ("theirs", "all"):
        assert import_sketch("redis-hll", redis("GET", key)).to_bytes() == ours.to_bytes()
        assert int(redis("PFCOUNT", key)) == ours.estimate()


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(
    ("value_type", "function", "convert", "shape"),
    [
        ("int32", "hll_hash_integer(n, 7)", int, ""),
        ("int64", "hll_hash_bigint(n, 7)", int, ", 14, 4, 4, 0"),
        ("float64", "hll_hash_any(n::float8, 7)", float, ", 6, 5, 0"),
        (
            "text",
            "hll_hash_text(repeat('é', n % 20) || n, 7)",
            lambda n: "é" * (n % 20 * (n > 0)) + str(n),
            "",
        ),
    ],
)
def test_postgres(sql, size, value_type, function, convert, shape):
    def theirs(*runs):
        keys = " UNION ALL ".join(
            f"SELECT generate_series({run.start}, {run.stop - 1}) n" for run in runs
        )
        value = f"coalesce(hll_add_agg({function}{shape}), hll_empty({shape[2:]}))"
        return f"(SELECT {value} FROM ({keys}) keys)"

    first, second, third = overlapping(size)
    ours = import_sketch(
        "postgres-hll", sql(f"SELECT {theirs(first)}"), value_type=value_type, seed=7
    )
    ours.update(map(convert, second))
    both = rf"'\x{export_sketch('postgres-hll', ours).hex()}'::hll || {theirs(third)}"
    ours.update(map(convert, third))
    assert sql.bytes_of(f"SELECT {both}") == export_sketch("postgres-hll", ours)
    assert sql(f"SELECT ({both}) = {theirs(first, second, third)}") == "t"
    assert float(sql(f"SELECT hll_cardinality({both})")) == pytest.approx(ours.estimate(), 1e-12)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("width", ["HLL_4", "HLL_6", "HLL_8"])
@pytest.mark.parametrize(
    ("value_type", "convert", "precision"),
    [
        ("int64", int, 12),
        ("float64", lambda n: n / 3, 7),
        ("text", lambda n: "é" * (n % 20) + str(n), 16),
    ],
)
def test_datasketches(size, width, value_type, convert, precision):
    def theirs(*runs):
        sketch = datasketches.hll_sketch(precision, getattr(datasketches.tgt_hll_type, width))
        for run in runs:
            for key in run:
                sketch.update(convert(key))
        return sketch

    def imported(image):
        return import_sketch("datasketches-hll", image, value_type=value_type)

    first, second, third = overlapping(size)
    ours = imported(theirs(first).serialize_updatable())
    ours.update(map(convert, second))
    there = datasketches.hll_sketch.deserialize(export_sketch("datasketches-hll", ours))
    assert there.get_estimate() == pytest.approx(ours.estimate(), 0.6 / 2 ** (precision / 2))
    union = datasketches.hll_union(precision)
    union.update(there)
    union.update(theirs(third))
    for key in third:
        there.update(convert(key))
    ours.update(map(convert, third))
    for whole in (there, union.get_result(), theirs(first, second, third)):
        assert imported(whole.serialize_compact()).to_bytes() == ours.to_bytes()
        assert whole.get_estimate() == pytest.approx(
            len({*first, *second, *third}), 4 / 2 ** (precision / 2)
        )


@pytest.fixture(scope="module")
def arrow_filter(tmp_path_factory):
    program, peers = tmp_path_factory.mktemp("arrow") / "filter", os.environ["SKETCHLINE_PEERS"]
    source = servers.ROOT / "tests/foreign/arrow_filter.cc"
    flags = [
        f"-I{peers}/include",
        f"-L{peers}/lib",
        f"-Wl,-rpath,{peers}/lib",
        "-lparquet",
        "-larrow",
    ]
    subprocess.run(["c++", "-std=c++20", source, "-o", program, *flags], check=True)
    return program


@pytest.mark.parametrize(
    ("value_type", "convert"),
    [
        ("int32", int),
        ("int64", lambda n: n << 40),
        ("float32", lambda n: n / 10),
        ("float64", lambda n: n / 10),
        ("text", lambda n: "é" * (n % 30) + str(n)),
    ],
)
def test_parquet(arrow_filter, tmp_path, value_type, convert):
    def theirs(name, keys):
        lines = "".join(f"{key}\n" for key in keys).encode()
        return subprocess.check_output([arrow_filter, tmp_path / name, value_type], input=lines)

    first, second, third = (list(map(convert, run)) for run in overlapping(10_000))
    theirs("filter", first)
    ours = import_sketch("parquet-bloom", (tmp_path / "filter").read_bytes(), value_type=value_type)
    assert ours.contains(first).all()
    ours.update(second)
    (tmp_path / "filter").write_bytes(export_sketch("parquet-bloom", ours))
    assert theirs("filter", first + second + third).startswith(b"1" * 20_000)
    theirs("all", first + second + third)
    ours.update(third)
    for name in ("filter", "all"):
        assert (tmp_path / name).read_bytes() == export_sketch("parquet-bloom", ours)


def test_the_recipes_run(redis, sql, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = {
        "PATH": f"{servers.ROOT / 'build/release'}:{os.environ['PATH']}",
        "PGHOST": str(sql.folder),
        "PGUSER": "tester",
        "PGDATABASE": "postgres",
    }
    private = f'redis-cli() {{ command redis-cli -s {redis.socket} "$@"; }}\n'
    script = code_of("other-systems.md", "sh")
    printed = subprocess.check_output(
        ["bash", "-e", "-o", "pipefail", "-c", private + script], env=settings, text=True
    )
    assert printed.split() == [
        line.split("# prints ")[1] for line in script.split("\n") if "# prints " in line
    ]
    exec(code_of("other-systems.md", "python"), {})
