"""Equal accuracy: each peer is timed at the loosest tolerance that gives a good enough answer."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from harness import Array, BenchmarkError, milliseconds, require_close

ALLOWED_ERRORS = 0.01

# A peer stops after a step that lowers the sum of squares by less than this many variances of the
# noise. In that unit one ladder suits any number of rows.
SLACKS = tuple(10.0**exponent for exponent in range(6, -9, -1))

# From a tolerance and a number of timed calls to their median seconds and the parameters.
Timer = Callable[[float, int], tuple[float, Array]]


@dataclass(frozen=True)
class Minimum:
    parameters: Array
    standard_errors: Array

    def is_reached_by(self, found: Array) -> bool:
        gap = np.abs(found - self.parameters)
        return bool(np.all(gap <= ALLOWED_ERRORS * self.standard_errors))

    def require(self, what: str, found: Array) -> None:
        require_close(what, found, self.parameters, ALLOWED_ERRORS * self.standard_errors)


@dataclass(frozen=True, order=True)
class Timing:
    seconds: float
    peer: str
    tolerance: float


def time_to_accuracy(
    peer: str, timer: Timer, minimum: Minimum, tolerances: Sequence[float], repeats: int
) -> Timing:
    """Time a peer at the first of the tolerances with which it reaches the minimum."""
    for tolerance in tolerances:
        seconds, found = timer(tolerance, 1)
        if minimum.is_reached_by(found):
            break
    else:
        raise BenchmarkError(f"{peer} missed the minimum at every tolerance")
    if repeats > 1:
        seconds, found = timer(tolerance, repeats)
        minimum.require(f"the parameters of {peer}", found)
    print(f"    {peer}: {milliseconds(seconds)} at tolerance {tolerance:g}", file=sys.stderr)
    return Timing(seconds, peer, tolerance)
