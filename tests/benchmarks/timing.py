"""Timing that every benchmark shares."""

import time
from typing import NamedTuple


class Comparison(NamedTuple):
    """CPU seconds for the same work; ``target`` is the least wanted ``theirs / ours``."""

    work: str
    ours: float
    peer: str
    theirs: float
    target: float


def cpu_seconds(function, repeats=3, warm=True):
    """The least CPU time of some calls, after one that compiles and fills caches."""
    if warm:
        function()
    times = []
    for _ in range(repeats):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return min(times)
