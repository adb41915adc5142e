"""Interleaved timing, and tables of it."""

import statistics
import time
from collections.abc import Callable, Sequence

Job = Callable[[], object]


def race(jobs: Sequence[Job], rounds: int) -> list[float]:
    """The median seconds of each job, after a round that is not timed."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds + 1):
        for job, own in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            own.append(time.perf_counter() - start)
    return [statistics.median(own[1:]) for own in times]


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def header(*titles: str) -> None:
    print()
    row(*titles)
    row(*("---" for _ in titles))
