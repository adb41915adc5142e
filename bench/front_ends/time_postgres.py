"""The extension beside postgresql-hll and exact SQL."""

from collections.abc import Callable
from functools import partial

import servers
from timing import header, race, row

ROWS = 10_000_000
FILTER = "(SELECT seen FROM made)"
EXACT_PERCENTILE = "percentile_disc(0.99) WITHIN GROUP (ORDER BY wait)"
OURS = "sketch_estimate(sketch_agg('hll', {}))"
HLL = "hll_cardinality(hll_add_agg(hll_hash_{}({}), 14, 6))"


def counts(
    label: str, column: str, hash_type: str, tail: str = ""
) -> tuple[str, str, dict[str, str]]:
    def query(call: str) -> str:
        return f"SELECT sum(answer) FROM (SELECT {call} AS answer FROM events {tail}) answers"

    peers = {
        "postgresql-hll": HLL.format(hash_type, column),
        "count(DISTINCT)": f"count(DISTINCT {column})",
    }
    return label, query(OURS.format(column)), {name: query(call) for name, call in peers.items()}


CASES = [
    counts("distinct bigint", "visitor", "bigint"),
    counts("distinct text", "page", "text"),
    counts("distinct bigint, 10,000 groups", "visitor", "bigint", "GROUP BY part"),
    (
        "top 10",
        "SELECT sketch_top(sketch_agg('top-k', page)) FROM events",
        {"GROUP BY": "SELECT page FROM events GROUP BY 1 ORDER BY count(*) DESC LIMIT 10"},
    ),
    (
        "99th percentile",
        "SELECT sketch_quantile(sketch_agg('ddsketch', wait), 0.99) FROM events",
        {"percentile_disc": f"SELECT {EXACT_PERCENTILE} FROM events"},
    ),
    (
        "probe of a stored 12 MB filter",
        f"SELECT count(*) FROM events WHERE sketch_contains({FILTER}, visitor)",
        {"a comparison": "SELECT count(*) FROM events WHERE visitor > 0"},
    ),
]

KINDS = {
    "hll": ("", "sketch_estimate(part)"),
    "exaloglog": ("", "sketch_estimate(part)"),
    "bloom": ("capacity=3e6", "sketch_contains(part, 7)"),
    "count-min": ("", "sketch_estimate(part, 7)"),
    "top-k": ("", "sketch_top(part)"),
    "ddsketch": ("", "sketch_quantile(part, 0.99)"),
    "t-digest": ("", "sketch_quantile(part, 0.99)"),
    "reservoir": ("", "sketch_sample(part)"),
}


def time_every_kind(sql: Callable[[str], object]) -> None:
    def milliseconds(query: str) -> str:
        serial = "SET max_parallel_workers_per_gather = 0;"
        return f"{race([partial(sql, serial + query)], 1)[0] * 1e3:.0f}"

    sql("CREATE UNLOGGED TABLE few AS SELECT * FROM events LIMIT 1000000")
    header("Every kind, ms", "bigint", "text", "10,000 groups", "merge those", "answer from each")
    row("count(*)", *[milliseconds("SELECT count(*) FROM few")] * 2, "", "", "")
    for kind, (options, answer) in KINDS.items():
        small = {"bloom": "capacity=200", "count-min": "bytes=4096"}.get(kind, "")
        build = f"SELECT length(sketch_agg('{kind}', {{}}, '{options}')::bytea) FROM few"
        parts = f"""DROP TABLE IF EXISTS parts; CREATE UNLOGGED TABLE parts AS
            SELECT sketch_agg('{kind}', visitor % 199, '{small}') AS part
            FROM few GROUP BY few.part"""
        row(
            kind,
            milliseconds(build.format("visitor")),
            "" if "quantile" in answer else milliseconds(build.format("page")),
            milliseconds(parts),
            milliseconds("SELECT length(sketch_merge_agg(part)::bytea) FROM parts"),
            milliseconds(f"SELECT count(answer) FROM (SELECT {answer} AS answer FROM parts) each"),
        )


if __name__ == "__main__":
    with servers.postgres("shared_buffers = 2GB", "work_mem = 256MB", "jit = off") as sql:
        sql(f"""CREATE EXTENSION hll; SELECT setseed(0);
            CREATE UNLOGGED TABLE events AS SELECT (random() * 2e6)::bigint AS visitor,
                n % 10000 AS part,
                '/page/' || floor(1e6 ^ random()) AS page, exp(8 * random()) AS wait
                FROM generate_series(1, {ROWS}) n;
            VACUUM ANALYZE events;
            CREATE TABLE made AS SELECT sketch_agg('bloom', visitor, 'capacity=1e7') AS seen
                FROM events""")
        header("Query", "Processes", "Sketchline", "Peers")
        for label, ours, peers in CASES:
            for workers in (0, 1):
                setting = f"SET max_parallel_workers_per_gather = {workers};"
                own, *others = race(
                    [partial(sql, setting + query) for query in (ours, *peers.values())], 3
                )
                shown = (
                    f"{name}: {time * 1e3:.0f} ms, **{time / own:.2f}x**"
                    for name, time in zip(peers, others, strict=True)
                )
                row(label, str(workers + 1), f"{own * 1e3:.0f} ms", "; ".join(shown))
        time_every_kind(sql)
