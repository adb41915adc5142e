"""The Python module beside `datasketches`, and beside the library's own batches."""

import ctypes
import inspect
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import datasketches
import numpy as np
import pyarrow as pa
from timing import Job, header, race, row

import sketchline

COUNT = 1_000_000
RANDOM = np.random.default_rng(1)
INTEGERS = RANDOM.integers(0, 2**62, COUNT)
VALUES = RANDOM.lognormal(3, 2, COUNT)
STRINGS = [f"/page/{rank}" for rank in RANDOM.zipf(1.2, COUNT) % 1_000_000]
Make = Callable[[], Any]


def loop(make: Make, statement: str, keys: list[Any]) -> Job:
    """A loop as a user writes it. Each has code of its own, which Python specialises."""
    code = compile(f"def run(sketch, keys):\n  for key in keys: {statement}", "<loop>", "exec")
    names: dict[str, Any] = {}
    exec(code, names)
    return lambda: names["run"](make(), keys)


def batch(make: Make, keys: object) -> Job:
    return lambda: make().update(keys)


def compare(case: str, ours: Job, peer_name: str, peer: Job) -> None:
    own, other = (seconds / COUNT * 1e9 for seconds in race([ours, peer], 7))
    row(case, f"**{other / own:.2f}x**", f"{own:.2f} ns", f"{peer_name}: {other:.2f} ns")


def pairs() -> Iterator[tuple[str, Make, str, Make, Any]]:
    """Sketches of like size, and their keys."""
    hll = partial(datasketches.hll_sketch, 14, datasketches.tgt_hll_type.HLL_8)
    counts = partial(datasketches.count_min_sketch, 4, 8192)
    for name, keys in (("integers", INTEGERS), ("strings", STRINGS)):
        yield f"HyperLogLog, {name}", sketchline.HyperLogLog, "hll_sketch", hll, keys
        ours = partial(sketchline.CountMin, bytes=256 << 10)
        yield f"Count-Min, {name}", ours, "count_min_sketch", counts, keys
    frequent = partial(datasketches.frequent_strings_sketch, 12)
    top = partial(sketchline.TopK, capacity=1024)
    yield "Top-K, strings", top, "frequent_strings_sketch", frequent, STRINGS
    yield (
        "DDSketch",
        sketchline.DDSketch,
        "kll_doubles_sketch",
        datasketches.kll_doubles_sketch,
        VALUES,
    )
    yield "t-digest", sketchline.TDigest, "tdigest_double", datasketches.tdigest_double, VALUES


def as_list(keys: Any) -> list[Any]:
    return keys if isinstance(keys, list) else list(keys.tolist())


def time_single_calls() -> None:
    header("One key per call, with its loop", "Speed", "Sketchline", "Peer")
    for case, ours, name, peer, keys in pairs():
        listed = as_list(keys)
        compare(
            case,
            loop(ours, "sketch.add(key)", listed),
            name,
            loop(peer, "sketch.update(key)", listed),
        )
        if name == "count_min_sketch":
            own, other = ours(), peer()
            own.update(keys)
            loop(partial(lambda same: same, other), "sketch.update(key)", listed)()
            compare(
                f"{case}, estimate",
                loop(partial(lambda same: same, own), "sketch.estimate(key)", listed),
                name,
                loop(partial(lambda same: same, other), "sketch.get_estimate(key)", listed),
            )
    seen, integers = sketchline.BloomFilter(capacity=200_000), as_list(INTEGERS)
    seen.update(INTEGERS[:200_000])
    exact = set(integers[:200_000])
    compare(
        "Bloom, `in`",
        loop(lambda: seen, "key in sketch", integers),
        "set",
        loop(lambda: exact, "key in sketch", integers),
    )
    compare(
        "the loop alone", loop(list, "pass", integers), "the same", loop(list, "pass", integers)
    )


def time_arrays() -> None:
    header("Arrays", "Speed", "Sketchline", "Peer")
    for case, ours, name, peer, keys in pairs():
        takes_arrays = "ndarray" in (inspect.getdoc(peer().update) or "")
        theirs = (
            batch(peer, keys) if takes_arrays else loop(peer, "sketch.update(key)", as_list(keys))
        )
        own = batch(ours, pa.array(keys) if isinstance(keys, list) else keys)
        compare(case, own, name + ("" if takes_arrays else ", in a loop"), theirs)


def add_through_c(batches: list[Any]) -> Job:
    """The library's own speed, with next to nothing of Python's."""
    library = ctypes.CDLL("build/release/engine/libsketchline_c.so")
    u64_layout = 8
    views = [(ctypes.c_uint64 * 10)(u64_layout, keys.ctypes.data, len(keys)) for keys in batches]

    def run() -> None:
        sketch = ctypes.c_void_p()
        status = library.sketchline_create(
            b"hll", None, ctypes.c_size_t(0), None, ctypes.byref(sketch), None
        )
        for view in views:
            status |= library.sketchline_add(sketch, view, None, None)
        library.sketchline_free(sketch)
        if status != 0:
            raise RuntimeError("the C library refused a call")

    return run


def time_sources() -> None:
    header("HyperLogLog, from", "Speed", "Sketchline", "Peer")
    batches = np.split(INTEGERS, 10)
    nulls = INTEGERS % 10 == 0
    sources: dict[str, list[Any]] = {
        "NumPy, 100,000 per call": batches,
        "Arrow, 100,000 per call": [pa.array(keys) for keys in batches],
        "NumPy, 100 per call": np.split(INTEGERS, 10_000),
        "NumPy, strided": [np.repeat(INTEGERS, 2)[::2]],
        "Arrow, a tenth null": [pa.array(INTEGERS, mask=nulls)],
        "Arrow, strings": [pa.array(STRINGS)],
        "Arrow, a dictionary of strings": [pa.array(STRINGS).dictionary_encode()],
        "a list of integers": [as_list(INTEGERS)],
        "a list of strings": [STRINGS],
    }
    for case, source in sources.items():
        compare(
            case,
            loop(sketchline.HyperLogLog, "sketch.update(key)", source),
            "C, on integers",
            add_through_c(batches),
        )


def time_kind(kind: Any, options: dict[str, int]) -> None:
    make = partial(kind, **options)
    integers, few = as_list(INTEGERS[:100_000]), INTEGERS[:10]
    full, small = make(), make()
    full.update(INTEGERS[:100_000])
    small.update(few)
    stored = small.to_bytes()
    ask = "key in sketch" if hasattr(kind, "contains") else "sketch.estimate(key)"
    hundred = list(range(100))
    jobs: list[tuple[Job, int]] = [
        (loop(make, "sketch.add(key)", integers), len(integers)),
        (batch(make, INTEGERS[:100_000]), len(integers)),
        (batch(make, integers), len(integers)),
        (loop(lambda: full, ask, integers), len(integers)),
        (loop(lambda: make, "sketch()", hundred), len(hundred)),
        (loop(small.copy, "sketch.merge(key)", [small]), 1),
        (loop(lambda: small, "sketch.to_bytes()", hundred), len(hundred)),
        (loop(lambda: sketchline.from_bytes, "sketch(key)", [stored] * 100), len(hundred)),
    ]
    cells = []
    for job, count in jobs:
        try:
            cells.append(f"{race([job], 5)[0] / count * 1e9:,.1f}")
        except (AttributeError, TypeError, sketchline.Error):  # The kind lacks this call.
            cells.append("")
    row(kind.kind, *cells)


def time_every_kind() -> None:
    header(
        "Every kind, ns",
        *("add", "array, per key", "list, per key", "query"),
        *("create", "copy and merge", "save", "load"),
    )
    for kind in (sketchline.BloomFilter, sketchline.CuckooFilter, sketchline.CountingBloom):
        time_kind(kind, {"capacity": 100_000})
    for other in (
        *(sketchline.ScalableBloom, sketchline.CountMin, sketchline.HyperLogLog),
        *(sketchline.ExaLogLog, sketchline.TopK, sketchline.DDSketch, sketchline.TDigest),
        *(sketchline.Reservoir, sketchline.RedisHll),
    ):
        time_kind(other, {})


if __name__ == "__main__":
    time_single_calls()
    time_arrays()
    time_sources()
    time_every_kind()
