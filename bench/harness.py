"""What all benchmarks share: timing, the check that answers agree, and the rows they report."""

import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
T = TypeVar("T")

CORES = len(os.sched_getaffinity(0))


class BenchmarkError(Exception):
    """A side failed or the answers differ, so the times mean nothing."""


@dataclass(frozen=True)
class Row:
    """One line of the report, ready to print."""

    task: str
    ours: str
    against: str
    theirs: str
    outcome: str
    goal: str = ""
    verdict: str = ""


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:,.{3 if seconds < 1e-3 else 2}f} ms"


def megabytes(size: int) -> str:
    return f"{size / 1e6:.1f} MB"


def power_of_ten(count: int) -> str:
    """Such as 10^6 or 5x10^7."""
    digits, exponent = f"{count:e}".split("e")
    factor = "" if float(digits) == 1 else f"{float(digits):g}x"
    return f"{factor}10^{int(exponent)}"


def speed_row(task: str, ours: float, peer: str, theirs: float) -> Row:
    """Compare two times in seconds."""
    ratio = f"{theirs / ours:.1f}x as fast"
    return Row(task, milliseconds(ours), peer, milliseconds(theirs), ratio)


def median_time(call: Callable[[], T], repeats: int) -> tuple[float, T]:
    """The median seconds of `call` after one untimed call, and what it returned."""
    answer = call()
    seconds = []
    for _ in range(repeats):
        begin = time.perf_counter()
        answer = call()
        seconds.append(time.perf_counter() - begin)
    return statistics.median(seconds), answer


def require_close(what: str, ours: ArrayLike, theirs: ArrayLike, tolerance: ArrayLike) -> None:
    """Fail unless each value is within its absolute tolerance. NaN fails."""
    gap = np.abs(np.asarray(ours, dtype=float) - np.asarray(theirs, dtype=float))
    allowed = np.asarray(tolerance, dtype=float)
    if not np.all(gap <= allowed):
        raise BenchmarkError(f"the answers disagree: {what} off by {gap}, allowed {allowed}")
