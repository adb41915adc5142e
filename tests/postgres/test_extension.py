import re

import pytest
import servers
from pages import code_of
from servers import SqlError

SERIAL = "SET max_parallel_workers_per_gather = 0;"
PARALLEL = """SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
    SET min_parallel_table_scan_size = 0; SET max_parallel_workers_per_gather = 3;"""


@pytest.fixture(scope="module", params=["system", "newest"])
def sql(request):
    with servers.postgres(newest=request.param == "newest") as server:
        server("""CREATE TABLE events AS SELECT n AS id, nullif(n % 50021, 7) AS visitor,
            n % 4 AS part,
            'page' || 100 / (1 + n % 100) AS page, n % 997 / 7.0::float8 AS wait
            FROM generate_series(1, 200000) n; ANALYZE events""")
        yield server


def test_every_type_of_one_key_gives_one_sketch(sql):
    uuid = "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'"
    sql("CREATE DOMAIN label AS text")
    same = [
        [f"(-30)::{name}" for name in ("int2", "int4", "int8", "real", "float8", "numeric(9, 2)")],
        ["'é'", "'é'::varchar", "'é'::char(4)", "'é'::label", r"'\xc3a9'::bytea"],
        [f"upper({uuid})::uuid", uuid],
        ["0.5", "0.5::real"],
        ["0.1", "0.1::float8", "0.10000000000000000000"],
        ["'10.0.0.1'", "'10.0.0.1/32'::inet", "'10.0.0.1'::cidr"],
        ["'2001:db8::1'", "'2001:DB8:0::1'::inet"],
        ["'10.0.0.0/8'::inet", "'10/8'::cidr"],
        ["'NaN'::numeric", "'NaN'::real"],
        ["9007199254740993::int8", "9007199254740993.0"],
        ["9007199254740992::int8"],
        ["18446744073709551615"],
        ["''"],
        ["NULL::int"],
    ]
    sketches = [{sql(f"SELECT sketch_agg('hll', {key})") for key in keys} for keys in same]
    assert [len(some) for some in sketches] == [1] * len(same)
    assert len(set.union(*sketches)) == len(same)


@pytest.mark.parametrize(
    ("literal", "of_type"),
    [
        ("ab   ", "char(5)"),
        (r"\xdeadbeef", "bytea"),
        (r"a\000", "bytea"),
        ("A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11", "uuid"),
        ("a0eebc999c0b4ef8bb6d6bb9bd380a11", "uuid"),
        ("{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}", "uuid"),
        ("10.0.0.1/32", "inet"),
        ("2001:DB8::1", "inet"),
    ],
)
def test_a_literal_that_could_be_two_keys_needs_a_type(sql, literal, of_type):
    keys = f"sketch_agg('bloom', '{literal}'::{of_type}, 'capacity=9, fpr=1e-9')"
    both = f"sketch_contains({keys}, '{literal}'::{of_type}), sketch_contains({keys}, 'x')"
    assert sql(f"SELECT {both}") == "t|f"
    for script in (
        f"SELECT sketch_contains({keys}, '{literal}')",
        f"SELECT sketch_add({keys}, '{literal}')",
        f"SELECT sketch_agg('hll', '{literal}')",
        f"SELECT sketch_estimate(sketch_new('top-k'), '{literal}')",
        f"PREPARE ask AS SELECT sketch_contains({keys}, $1); EXECUTE ask('{literal}')",
    ):
        with pytest.raises(SqlError, match="is one key as text and another as"):
            sql(script)


@pytest.mark.parametrize("plan", ["force_custom_plan", "force_generic_plan"])
def test_an_answer_does_not_depend_on_the_plan(sql, plan):
    upper = "'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'"
    counts = sql(f"""SET plan_cache_mode = {plan};
        CREATE TEMP TABLE ids AS SELECT CASE WHEN n = 0 THEN {upper} ELSE lower({upper}) END AS id
            FROM generate_series(0, 500) n;
        CREATE TEMP TABLE counts AS SELECT sketch_agg('count-min', id) AS seen FROM ids;
        SELECT sketch_estimate(seen, id) FROM counts, ids WHERE id = {upper};
        PREPARE typed(text) AS SELECT sketch_estimate(seen, $1) FROM counts; EXECUTE typed({upper});
        PREPARE bare AS SELECT sketch_estimate(seen, $1) FROM counts;
        EXECUTE bare({upper.lower()})""")
    assert counts.split() == ["1", "1", "500"]


def test_text_that_a_collation_calls_equal_is_refused(sql):
    sql("""CREATE COLLATION any_case (provider = icu, locale = 'und-u-ks-level2',
        deterministic = false)""")
    with pytest.raises(SqlError, match="nondeterministic collation"):
        sql("SELECT sketch_agg('hll', page COLLATE any_case) FROM events")


def test_quantiles_take_any_numeric(sql):
    assert sql("SELECT sketch_quantile(sketch_agg('ddsketch', 1e30 + 1 / 3.0), 0.5)") == "1e+30"


def test_a_groups_sample_does_not_depend_on_other_groups(sql):
    sample = f"""{SERIAL} SELECT sketch_agg('reservoir', id, 'capacity=5') FROM events
        WHERE part >= %d GROUP BY part ORDER BY part DESC LIMIT 1"""
    assert sql(sample % 0) == sql(sample % 3)


def test_days_that_are_alike_merge_into_a_fair_sample(sql):
    different = sql("""SELECT count(DISTINCT key) FROM sketch_sample((
        SELECT sketch_merge_agg(drawn) FROM (SELECT sketch_agg('reservoir', id ORDER BY id) AS drawn
            FROM generate_series(1, 100) day, generate_series(1, 10000) id
            GROUP BY day) days)) key""")
    assert int(different) > 900


def test_bad_input_can_be_tested_for(sql):
    if int(sql("SHOW server_version_num")) < 160000:
        pytest.skip("pg_input_is_valid came with PostgreSQL 16")
    assert (
        sql(r"""SELECT pg_input_is_valid('\q', 'sketch'), pg_input_is_valid('\x00', 'sketch'),
            pg_input_is_valid(sketch_new('hll')::text, 'sketch'),
            pg_input_is_valid('a ', 'sketch_literal')""")
        == "f|f|t|f"
    )


def test_the_released_version_updates_with_its_sketches(sql):
    stored = (servers.ROOT / "tests/released/0.1.0/hll_sparse.sketch").read_bytes().hex()
    sql("CREATE DATABASE older")
    counts = sql(
        rf"""CREATE EXTENSION sketchline VERSION '0.1';
        CREATE TABLE days AS SELECT '\x{stored}'::sketch AS users;
        CREATE VIEW more AS SELECT sketch_estimate(sketch_add(users, 'new')) FROM days;
        SELECT sketch_estimate(users) FROM days; ALTER EXTENSION sketchline UPDATE; TABLE more;
        SELECT sketch_estimate(users || (SELECT sketch_agg('hll', 'new', 'seed=7'))) FROM days""",
        "older",
    )
    before, *after = map(int, counts.split())
    assert after == [before + 1] * 2


def test_text_is_the_same_in_another_encoding(sql):
    sql("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    sql("CREATE EXTENSION sketchline", "latin")
    for query in ("SELECT sketch_agg('hll', 'é')", "SELECT sketch_top(sketch_agg('top-k', 'é'))"):
        assert sql(query, "latin") == sql(query)


def test_answers_agree_with_exact_ones(sql):
    checks = sql("""WITH made AS (SELECT sketch_agg('hll', visitor) AS visitors,
            sketch_agg('bloom', visitor, 'capacity=6e4') AS seen,
            sketch_agg('ddsketch', wait) AS waits,
            sketch_agg('count-min', page, '', part) AS counts,
            sketch_agg('top-k', page) AS top FROM events)
        SELECT 50020 BETWEEN (sketch_bounds(visitors)).lower AND (sketch_bounds(visitors)).upper,
            abs(sketch_estimate(visitors) - 50020) < 1000,
            (SELECT bool_and(sketch_contains(seen, visitor)) FROM events),
            (SELECT count(*) < 1100 FROM generate_series(-100000, -1) n WHERE
            sketch_contains(seen, n)),
            sketch_estimate(counts, 'page2') = (SELECT sum(part) FROM events WHERE page = 'page2'),
            sketch_top(top, 1)::text = '(page1,100000,100000,100000)',
            abs(sketch_quantile(waits, 0.9) /
                (SELECT percentile_disc(0.9) WITHIN GROUP (ORDER BY wait) FROM events) - 1) < 0.01
        FROM made""")
    assert checks == "t|t|t|t|t|t|t"


def test_lists_show_every_kind_of_key(sql):
    keys = r"unnest(ARRAY['\xff00', 'a', 'a']::bytea[]) key"
    assert sql(f"SELECT sketch_top(sketch_agg('top-k', key)) FROM {keys}").split() == [
        "(a,2,2,2)",
        r'("\\xff00",1,1,1)',
    ]
    numbers = "unnest(ARRAY[-1, 0.1, 18446744073709551615]) key"
    sample = sql(f"SELECT sketch_sample(sketch_agg('reservoir', key)) FROM {numbers}")
    assert sample.split() == ["-1", "0.1", "18446744073709551615"]
    info = sql("SELECT * FROM sketch_info(sketch_new('count-min', 'update = plain, wide=true'))")
    assert {"kind|count-min", "update|plain", "wide|1"} <= set(info.split())


def test_nulls_lose_nothing(sql):
    assert (
        sql("""SELECT sketch_estimate(NULL || one), sketch_estimate(sketch_add(one, NULL::int)),
            sketch_estimate(one || sketch_add(one, 2)), (SELECT sketch_agg('hll', 1) WHERE false),
            (SELECT sketch_quantile(sketch_agg('ddsketch', NULL::int), 0.5)),
            (SELECT sketch_estimate(sketch_merge_agg(s)) FROM unnest(ARRAY[NULL, one, NULL]) s)
            FROM (SELECT sketch_agg('hll', 1) AS one) made""")
        == "1|1|2|||1"
    )


@pytest.mark.parametrize(
    "call",
    [
        "sketch_agg('hll', visitor)",
        "sketch_agg('bloom', visitor::text, 'capacity=1e5')",
        "sketch_agg('count-min', page, 'update=plain', part)",
        "sketch_agg('ddsketch', wait)",
        "sketch_top(sketch_agg('top-k', page), 3)",
        "sketch_merge_agg(sketch_add(sketch_new('hll', 'precision=6'), visitor))",
    ],
)
def test_parallel_plans_give_the_serial_result(sql, call):
    for query in (
        f"SELECT {call} FROM events",
        f"SELECT part, {call} FROM events GROUP BY 1 ORDER BY 1, part",
    ):
        plan = sql(f"{PARALLEL} EXPLAIN ANALYZE {query}")
        assert re.search(r"Workers Launched: [1-9].*Partial", plan, re.S)
        serial = sorted(sql(SERIAL + query).split())
        assert sorted(sql(PARALLEL + query).split()) == serial
        assert serial != sorted(
            sql(query.replace("FROM events", "FROM events WHERE id < 99")).split()
        )


def test_windows_that_grow_and_slide(sql):
    assert sql("""SELECT sketch_estimate(sketch_agg('hll', n / 2) OVER (ORDER BY n)),
        sketch_estimate(sketch_agg('hll', n / 2) OVER (ORDER BY n ROWS 1 PRECEDING)),
        sketch_estimate(sketch_merge_agg(sketch_add(sketch_new('hll'),
        n)) OVER (PARTITION BY n / 3))
        FROM generate_series(1, 4) n ORDER BY n""").split() == ["1|1|2", "2|2|2", "2|1|2", "3|2|2"]


def test_a_large_filter_is_loaded_once_and_never_stale(sql):
    sql("""CREATE TABLE filters
        AS SELECT part, sketch_agg('bloom', id, 'capacity=5e5, fpr=1e-9') AS keys
        FROM events GROUP BY part""")
    join = "SELECT count(*) FROM events, filters WHERE id <= 20000 AND sketch_contains(keys, id)"
    assert sql(join) == "20000"
    plan = sql(f"{SERIAL} EXPLAIN (ANALYZE, BUFFERS) {join}")
    assert sum(map(int, re.findall(r"\d+", re.search(r"Buffers: .*", plan)[0]))) < 10_000
    # These values have one size, and come at one address.
    changing = """SELECT bool_and(sketch_contains(sketch_add(sketch_new('bloom', 'capacity=9'),
        n), n))
        FROM generate_series(1, 10000) n"""
    assert sql(changing) == "t"


def test_a_loop_over_many_filters_loads_each_at_most_twice(sql):
    sql("""CREATE TABLE many (keys sketch); ALTER TABLE many ALTER keys SET STORAGE EXTERNAL;
        INSERT INTO many SELECT sketch_add(sketch_new('bloom', 'capacity=2000'), n)
            FROM generate_series(1, 4200) n""")

    def pages_read(rounds):
        plan = sql(f"""{SERIAL} EXPLAIN (ANALYZE, BUFFERS) SELECT sum((SELECT count(*) FROM many
            WHERE sketch_contains(keys, n))) FROM generate_series(1, {rounds}) n""")
        return sum(map(int, re.findall(r"\d+", re.search(r"Buffers: .*", plan)[0])))

    assert pages_read(10) < 1.1 * pages_read(2)


def test_memory_is_the_servers_and_is_given_back(sql):
    used = "(SELECT sum(total_bytes) FROM pg_backend_memory_contexts WHERE n > 0)"
    during, after = sql(f"""SELECT {used} FROM (SELECT max(n) AS n,
            sketch_estimate(sketch_agg('count-min', n, 'bytes=5e7'), 1) AS count
            FROM generate_series(1, 2) n) made WHERE count > 0;
        SELECT {used} FROM (SELECT 1 AS n) later""").split()
    assert int(during) > 100e6 > 10e6 > int(after)

    resident = "SELECT substring(pg_read_file('/proc/self/status') FROM 'RssAnon:\\s*(\\d+)');"
    failing = """DO $$ BEGIN FOR turn IN 1..100000 LOOP
        BEGIN PERFORM sketch_agg('top-k', n, '', n) FROM generate_series(1, -1, -1) n;
        EXCEPTION WHEN invalid_parameter_value THEN END; END LOOP; END $$;"""
    before, later = sql(failing + resident + failing + resident).split()
    assert int(later) - int(before) < 2000


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("sketch_agg('hl', 1)", "the kinds are"),
        ("sketch_agg('hll', now())", "timestamp with time zone cannot be a key"),
        ("sketch_agg('hll', 1e30)", "beyond 64 bits"),
        ("sketch_agg('hll', 12345678901234567.1)", "beyond 64 bits"),
        ("sketch_add(sketch_agg('bloom', 1, 'capacity=9'), '2')", "this key has no type"),
        ("sketch_new('window', 'of=bloom,length=10,capacity=1e10')", "cannot allocate"),
        ("sketch_new('window', 'of=bloom,length=999,panes=999,capacity=1e8')", "cannot allocate"),
        ("sketch_agg('hll', 1, 'precision')", "cannot read the options"),
        ("sketch_agg('hll', 1, 'seed=-1')", "cannot read the options"),
        ("sketch_agg('hll', id, 'precision=' || 8 + part) FROM events", "same in every row"),
        ("sketch_agg('bloom', id, 'capacity=100') FROM events", "more different keys"),
        ("sketch_agg('bloom', 1, 'capacity=1e10')", "cannot allocate"),
        ("sketch_agg('scalable-bloom', 1)", "cannot be merged"),
        ("sketch_agg('ddsketch', 'text')", "numbers"),
        ("sketch_agg('top-k', 1, '', -1)", "0 or more"),
        ("sketch_contains(sketch_agg('bloom', 1, 'capacity=9'), '1')", "holds only numbers"),
        ("sketch_agg('hll', 1) || sketch_agg('hll', 1, 'seed=1')", "different seeds"),
        ("sketch_quantile(sketch_agg('ddsketch', 1), 2)", "from 0 to 1"),
        ("sketch_top(sketch_new('hll'))", "no commonest keys"),
        ("sketch_estimate(sketch_new('bloom', 'capacity=9'), 1)", "keeps no counts"),
        ("sketch_contains(sketch_new('top-k'), 1)", "not a filter"),
        ("sketch_add(NULL, 1)", "null sketch"),
        (r"'\x00'::sketch", "sketch"),
    ],
)
def test_mistakes_are_errors_that_name_their_cause(sql, query, words):
    with pytest.raises(SqlError, match=f"ERROR: .*{words}"):
        sql(f"SELECT {query}")


def test_every_damage_is_an_error(sql):
    # The cast is made unchecked, as if the damage were on disk.
    uses = ["sketch_contains(bad, 1)", "sketch_merge_agg(bad)", "sketch_info(bad)", "bad || bad"]
    refuse_each = "".join(
        f"""BEGIN PERFORM {use}; RAISE 'accepted';
        EXCEPTION WHEN invalid_binary_representation THEN refused = refused + 1; END;"""
        for use in uses
    )
    assert (
        sql(f"""BEGIN; UPDATE pg_cast SET castmethod = 'b', castfunc = 0
            WHERE casttarget = 'sketch'::regtype;
        CREATE FUNCTION count_refusals(good bytea) RETURNS int LANGUAGE plpgsql AS $$
        DECLARE bad sketch; refused int = 0; BEGIN FOR place IN 0..8 * length(good) - 1 LOOP
            bad = set_bit(good, place, 1 - get_bit(good, place))::sketch; {refuse_each}
            bad = substr(good, 1, place / 8)::sketch; {refuse_each}
        END LOOP; RETURN refused; END $$;
        SELECT count_refusals(good) / length(good)
            FROM (SELECT sketch_agg('bloom', 1, 'capacity=9')::bytea AS good) made; ROLLBACK""")
        == str(16 * len(uses))
    )


def over(kind, first, last, options=""):
    return f"(SELECT sketch_agg('{kind}', n, '{options}') FROM generate_series({first}, {last}) n)"


def test_sketches_are_made_from_sketches(sql):
    early, late = over("bloom", 1, 60, "capacity=1e5"), over("bloom", 51, 90, "capacity=1e5")
    both = f"sketch_fold(sketch_intersect({early}, {late}), 1e-6)"
    assert (
        sql(f"SELECT count(*) FROM generate_series(1, 90) n WHERE sketch_contains({both}, n)")
        == "10"
    )
    assert sql(f"SELECT length(sketch_fold({early})::bytea) < length({early}::bytea) / 8") == "t"
    merges = f"sketch_can_merge({early}, {late}), sketch_can_merge({early}, sketch_new('hll'))"
    assert sql(f"SELECT {merges}") == "t|f"
    less = f"sketch_remove({over('cuckoo', 1, 2, 'capacity=9, fpr=1e-6')}, 2)"
    assert sql(f"SELECT sketch_contains({less}, 1), sketch_contains({less}, 2)") == "t|f"
    recent = over("window", 1, 2, "of=top-k, length=8, start=0")
    later = f"sketch_estimate(sketch_advance_to({recent}, t), 1)"
    assert sql(f"SELECT {later} FROM (VALUES (1), (99)) v(t)") == "1\n0"
    theirs = over("postgres-hll", 1, 99, "value_type=int32")
    again = f"sketch_import('postgres-hll', sketch_export('postgres-hll', {theirs}), 'int32', 0)"
    assert sql(f"SELECT {again}::bytea = {theirs}::bytea") == "t"
    with pytest.raises(SqlError, match="cannot be folded"):
        sql("SELECT sketch_fold(sketch_new('hll'))")


def test_ranks_overlaps_shares_and_groups(sql):
    values = over("ddsketch", 1, 4)
    assert (
        sql(f"SELECT sketch_rank({values}, 3.5), (sketch_rank_bounds({values}, 3.5)).upper")
        == "0.75|0.75"
    )
    both = f"sketch_estimate_intersection({over('hll', 1, 60)}, {over('hll', 51, 90)})"
    assert sql(f"SELECT round(estimate) FROM {both}") == "10"
    common = "(SELECT sketch_agg('top-k', key) FROM unnest(ARRAY['a', 'a', 'a', 'b']) key)"
    assert sql(f"SELECT * FROM sketch_above({common}, 0.5)") == "a|3|3|3"
    assert sql(f"SELECT * FROM sketch_count_bounds({common}, 'a')") == "3|3|3"
    stored = (servers.ROOT / "tests/released/0.1.0/grouped_hll.sketch").read_bytes()
    groups = f"sketch_groups('\\x{stored.hex()}'::bytea::sketch)"
    assert sql(f"SELECT count(*) FROM {groups} WHERE sketch_estimate(part) >= 1") == "4"


@pytest.mark.parametrize("form", ["plain", "custom"])
def test_dump_and_restore(sql, form):
    sql(f"CREATE DATABASE {form}; CREATE DATABASE {form}_again")
    sql(
        """CREATE EXTENSION sketchline;
        CREATE TABLE days AS SELECT n % 3 AS day, sketch_agg('hll', n) AS users,
            sketch_agg('bloom', n, 'capacity=1e6') AS seen
            FROM generate_series(1, 90000) n GROUP BY 1;
        CREATE VIEW week AS SELECT sketch_merge_agg(users), sketch_merge_agg(seen) AS seen
            FROM days;
        COPY days TO PROGRAM 'cat > days' (FORMAT binary); TRUNCATE days;
        COPY days FROM 'days' (FORMAT binary)""",
        form,
    )
    sql.run("pg_dump", f"--format={form}", "--file=dump", form)
    if form == "plain":
        sql(r"\i dump", f"{form}_again")
    else:
        sql.run("pg_restore", "--exit-on-error", f"--dbname={form}_again", "dump")
    assert sql("TABLE week", f"{form}_again") == sql("TABLE week", form)
    assert len(sql("TABLE week", form)) > 1e6


def test_the_page_runs(sql):
    sql("CREATE DATABASE page")
    script = code_of("postgres.md", "sql")
    assert sql(script, "page").split("\n") == re.findall(r"^-- > (.*)", script, re.M)
