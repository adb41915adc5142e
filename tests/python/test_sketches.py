"""The classes, their storage and threads, and the package around them."""

import ast
import copy
import os
import pickle
import re
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from pages import code_of
from servers import ROOT

import sketchline

CLASSES = sketchline.Sketch.__subclasses__()
OPTIONS = {
    "bloom": {"capacity": 1000},
    "cuckoo": {"capacity": 1000},
    "counting-bloom": {"capacity": 1000},
    "window": {"of": sketchline.HyperLogLog, "length": 10},
    "rate-limiter": {"limit": 5, "length": 10, "traffic": 1000},
    "grouped": {"of": "hll"},
    "parquet-bloom": {"value_type": "int32", "capacity": 1000},
    "datasketches-hll": {"value_type": "int64"},
    "postgres-hll": {"value_type": "int16", "seed": 5},
    "redis-hll": {},
    "hll": {"seed": 2**64 - 1},
}
STUB_TYPES = {"bool": "^bool", "int": "^int", "float": "^(float|int)", "str": "str|Literal|^_[A-Z]"}


def filled(kind, keys):
    sketch = kind(**OPTIONS.get(kind.kind, {}))
    sketch.update(keys, **({"groups": keys} if kind is sketchline.Grouped else {}))
    return sketch


@pytest.mark.parametrize("kind", CLASSES)
def test_every_kind_is_stored_copied_and_merged(kind, tmp_path):
    sketch = filled(kind, range(100))
    sketch.save(tmp_path / "file")
    stored = sketch.to_bytes()
    for same in (
        sketchline.load(tmp_path / "file"),
        sketchline.from_bytes(memoryview(stored)),
        pickle.loads(pickle.dumps(sketch)),
        copy.copy(sketch),
        copy.deepcopy(sketch),
    ):
        assert type(same) is kind
        assert same.to_bytes() == stored
    assert repr(sketch).startswith(f"<{kind.__name__} ")
    assert re.search("holds (numbers|strings)", repr(sketch))
    if kind is sketchline.ScalableBloom:
        return
    both = sketch | filled(kind, range(100, 200))
    assert sketch.to_bytes() == stored != both.to_bytes()
    sketch |= filled(kind, range(100, 200))
    assert sketch.to_bytes() == both.to_bytes()


@pytest.mark.parametrize("kind", CLASSES)
def test_the_stubs_and_docstrings_follow_the_registry(kind):
    stubs = ast.parse(Path(sketchline.__file__).with_name("_core.pyi").read_text())
    classes = {node.name: node for node in stubs.body if isinstance(node, ast.ClassDef)}

    def methods(name):
        node = classes[name]
        own = {part.name: part for part in node.body if isinstance(part, ast.FunctionDef)}
        return {key: part for base in node.bases for key, part in methods(base.id).items()} | own

    declared = methods(kind.__name__)
    public = {name for name in dir(kind) if not name.startswith("_")} - {"kind"}
    assert {name for name in declared if not name.startswith("_")} == public
    assert all(getattr(kind, name).__doc__ for name in public)
    options = declared["__init__"].args
    assert [option.arg for option in options.kwonlyargs] == list(kind._options)
    for option, default in zip(options.kwonlyargs, options.kw_defaults, strict=True):
        its_type, its_default = kind._options[option.arg]
        if isinstance(its_default, bool):  # Also a flag that the command line takes as 1 or 0.
            its_type = "bool"
        annotation = ast.unparse(option.annotation)
        assert re.search(STUB_TYPES[its_type], annotation), option.arg
        # An option that has no default of its own is required, or None.
        if default is not None and ast.literal_eval(default) is not None:
            assert ast.literal_eval(default) == its_default, option.arg


def test_filters_are_compared_intersected_and_folded():
    early, late = (sketchline.BloomFilter(capacity=100_000) for _ in range(2))
    assert early.add_if_new([1, 2, 1, None]).tolist() == [True, True, False, False]
    assert late.add_if_new(2) is True
    assert early.can_merge(late)
    assert not early.can_merge(sketchline.BloomFilter(capacity=100_000, seed=1))
    assert not early.can_merge(sketchline.HyperLogLog())
    assert (early & late).contains([1, 2]).tolist() == [False, True]
    assert 1 in early
    early &= late
    early.fold()
    assert early.contains([1, 2]).tolist() == [False, True]
    assert len(early.to_bytes()) < len(late.to_bytes()) / 8
    assert not hasattr(sketchline.HyperLogLog, "fold")

    full = sketchline.CuckooFilter(capacity=10)
    added = full.try_add([7] * 100)
    assert 0 < added.sum() == full.count(7) < 100


def test_answers_come_with_their_bounds():
    keys = [7, 7, 7, 50]
    common, values = filled(sketchline.TopK, keys), filled(sketchline.DDSketch, keys)
    assert common.count_bounds(7)[:3] == (3, 3, 3)
    assert [item.key for item in common.above(0.5, certain=True)] == [7]
    assert values.rank(10) == values.rank_bounds(10).upper == 0.75
    early, late = (filled(sketchline.ExaLogLog, range(first, first + 60)) for first in (0, 50))
    assert round(early.estimate_intersection(late).estimate) == 10
    limiter = sketchline.RateLimiter(**OPTIONS["rate-limiter"])
    limiter.update(keys)
    assert limiter.remaining(7) == 2
    groups = filled(sketchline.Grouped, keys)
    assert groups.get(7).estimate() == 1
    assert groups.get(8) is None


def test_filters_answer_and_remove():
    seen = sketchline.CuckooFilter(capacity=100, fpr=1e-9)
    seen.update(["a", "b"])
    assert "a" in seen
    assert "c" not in seen
    assert None not in seen
    assert seen.remove("a") is True
    assert seen.contains(["a", "b", None]).tolist() == [False, True, False]
    assert seen.contains([]).dtype == np.bool_
    with pytest.raises(sketchline.Error, match="holds only strings"):
        seen.contains(np.arange(3))


def test_windows_limiters_and_groups():
    recent = sketchline.SlidingWindow(of="count-min", length=8, epsilon=0.01)
    recent.advance_to(0)
    recent.add("key", 3)
    assert recent.estimate("key") == 3
    recent.advance_to(20)
    assert recent.estimate("key") == 0
    limiter = sketchline.RateLimiter(limit=2, length=10, traffic=100)
    assert limiter.allow(0, ["a", "a", "a", "b"]).tolist() == [True, True, False, True]
    assert limiter.allow(1, "b", cost=2) is False
    groups = sketchline.Grouped(of=sketchline.TopK)
    groups.update(np.arange(50_000) % 2, np.full(50_000, 2), groups=["x", "y"] * 25_000)
    assert groups.groups()["y"].top() == [(1, 50_000, 50_000, 50_000)]


def test_mistakes_name_their_cause(tmp_path):
    cases = [
        (sketchline.Error, "no parameter 'size'", lambda: sketchline.HyperLogLog(size=1)),
        (sketchline.Error, "seed", lambda: sketchline.HyperLogLog(seed=-1)),
        (sketchline.Error, "whole number", lambda: sketchline.TopK(capacity=1.5)),
        (sketchline.Error, "kinds", lambda: sketchline.TopK() | sketchline.CountMin()),
        (sketchline.Error, "no weights", lambda: sketchline.HyperLogLog().add(1, 2)),
        (
            sketchline.Error,
            "damaged",
            lambda: sketchline.from_bytes(sketchline.TopK().to_bytes()[:-1]),
        ),
        (OSError, "absent", lambda: sketchline.load(tmp_path / "absent")),
        (TypeError, "subclasses", sketchline.Sketch),
        (TypeError, "takes a key", lambda: sketchline.TopK().add(1, count=2)),
        (TypeError, "takes keys", sketchline.CountMin().estimate),
        (TypeError, "__init__", lambda: sketchline.TopK.__new__(sketchline.TopK).add(1)),
    ]
    for error, words, action in cases:
        with pytest.raises(error, match=words):
            action()


@pytest.mark.parametrize(
    "make",
    [
        sketchline.BloomFilter,
        sketchline.CountingBloom,
        lambda capacity: sketchline.ParquetBloom(value_type="int64", capacity=capacity),
        lambda capacity: sketchline.SlidingWindow(of="bloom", length=9, capacity=capacity),
    ],
)
def test_a_filter_past_its_capacity_raises_and_forgets_nothing(make):
    seen, other, single = make(capacity=1000), make(capacity=1000), make(capacity=1000)
    for _ in range(20):
        seen.update(range(1000))
    other.update(range(1000, 2000))
    for overfill in (
        lambda: seen | other,
        lambda: seen.update(range(100_000)),
        lambda: [single.add(key) for key in range(1500)],
    ):
        with pytest.raises(sketchline.Error, match="capacity of 1000") as raised:
            overfill()
        assert raised.value.code == "full"
    assert seen.contains(range(100_000)).all()


def test_a_sketch_from_elsewhere_refuses_the_other_kind_of_key():
    made = sketchline.HyperLogLog()
    made.update(["1", "2"])
    merged = sketchline.HyperLogLog()
    merged.merge(made)
    for opened in (sketchline.from_bytes(made.to_bytes()), merged):
        for add, keys in ((opened.update, np.array([1, 2])), (opened.add, 1)):
            with pytest.raises(sketchline.Error, match="its keys are strings"):
                add(keys)
        assert opened.estimate() == 2
        opened.update([1, "3"])
        opened.add(2)
        assert opened.estimate() == 5
    made.update([1, 2])
    assert made.estimate() == 4

    by_status = sketchline.Grouped(of=sketchline.HyperLogLog)
    by_status.update(["a"], groups=["200"])
    opened = sketchline.from_bytes(by_status.to_bytes())
    with pytest.raises(sketchline.Error, match="its groups are named by strings"):
        opened.update(["a"], groups=[200])
    opened.clear()
    opened.update(["a"], groups=[200])
    assert list(opened.groups()) == [200]


def test_a_window_takes_a_time_for_each_key_and_guards_it():
    window = sketchline.SlidingWindow(of=sketchline.HyperLogLog, length=60, max_jump=3600)
    window.update(["old", "a", "b"], times=np.array([1000, 1200, 1201]))
    assert window.estimate() == 2
    for times, cause in (([1_202_000], "max_jump"), ([1.5], "whole number"), ([1, 2], "2 times")):
        with pytest.raises(sketchline.Error, match=cause):
            window.update(["c"], times=times)
    window.update(["d"])
    assert window.estimate() == 3


def test_the_missing_value_of_pandas_is_skipped_in_a_list():
    users = sketchline.HyperLogLog()
    users.update(["a", pytest.importorskip("pandas").NA])
    assert users.estimate() == 1


def test_a_wrong_clock_is_reported_and_can_be_reset():
    limiter = sketchline.RateLimiter(limit=1, length=60, traffic=100)
    assert limiter.allow(5_000_000, "a")
    assert limiter.allow(5000, "b")
    with pytest.raises(sketchline.Error, match="reset_clock"):
        limiter.allow(5100, "a")
    limiter.reset_clock(5000)
    assert limiter.allow(5100, "a")


def test_groups_merge_only_with_those_of_the_same_columns():
    status, code = (sketchline.Grouped(of="hll", by=by) for by in ("status", "code"))
    status.update(["ann"], groups=[200])
    code.update(["bob"], groups=[200])
    with pytest.raises(sketchline.Error, match="set_by"):
        status.merge(code)
    code.set_by("status")
    assert (status | code).groups()[200].estimate() == 2
    with pytest.raises(sketchline.Error, match="named by strings"):
        sketchline.load(ROOT / "tests/released/0.1.0/command-line/by_status.sketch").merge(code)


def test_threads_share_a_sketch_and_lose_nothing():
    top, other = sketchline.TopK(capacity=100), sketchline.TopK(capacity=100)
    keys = np.arange(20_000)

    def work(turn):
        top.update(keys + turn)
        for key in range(500):
            top.add(f"key {key}")
        other.merge(top)
        top.merge(sketchline.TopK())
        return sketchline.from_bytes(top.to_bytes()).total()

    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(work, range(60))) == top.total() == 60 * 20_500


def test_a_batch_lets_other_threads_run():
    sketch, keys = sketchline.TopK(), np.arange(3_000_000)
    adding = threading.Thread(target=sketch.update, args=(keys,))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # So only a call that gives up the GIL lets `start` return.
    try:
        adding.start()
        assert adding.is_alive()
    finally:
        sys.setswitchinterval(interval)
        adding.join()


def test_the_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code_of("python.md", "python"), {})


def test_it_installs_from_a_git_url(tmp_path):
    def run(*command, **more):
        subprocess.run(command, cwd=tmp_path, env=os.environ | more, check=True)

    # The working tree, so that changes need no commit.
    for name in ("cmake", "engine", "kernels", "tools/python"):
        shutil.copytree(ROOT / name, tmp_path / "source" / name)
    for name in ("CMakeLists.txt", "README.md", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path / "source")
    git = ["git", "-C", "source", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    run(*git, "init", "--quiet")
    run(*git, "add", ".")
    run(*git, "commit", "--quiet", "--message", "sources")
    pip = [sys.executable, "-m", "pip", "install", "--no-build-isolation", "--no-index"]
    url = f"git+{(tmp_path / 'source').as_uri()}"
    run(*pip, "--no-deps", "--target=site", url, TMPDIR=str(tmp_path), CCACHE_BASEDIR=str(tmp_path))
    check = "import sketchline as s; assert s.TopK().total() == 0; assert '/site/' in s.__file__"
    run(sys.executable, "-c", check, PYTHONPATH=str(tmp_path / "site"))


def test_an_error_has_its_code():
    with pytest.raises(sketchline.Error) as raised:
        sketchline.from_bytes(b"not a sketch")
    assert raised.value.code == "damaged"


def test_a_window_can_be_given_its_clock():
    window = sketchline.SlidingWindow(of="hll", length=60, start=1000)
    assert window.info()["now"] == 1000
