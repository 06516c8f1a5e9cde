"""Sums up the attempts of Talweg and a peer on the same problems."""

import statistics
import sys
from collections import Counter
from collections.abc import Iterator

from harness import BenchmarkError, Row, speed_row
from minima.attempt import Attempt


def check_minima(solver: str, attempts: list[Attempt]) -> None:
    """Fail if a run went below a stated minimum, and name the problems that were missed."""
    for attempt in attempts:
        if attempt.solved and attempt.excess < -attempt.problem.tolerance:
            raise BenchmarkError(f"{solver} went below the minimum of {attempt.problem.name}")
    missed = Counter(attempt.problem.name for attempt in attempts if not attempt.solved)
    names = (name if count == 1 else f"{name} x{count}" for name, count in missed.items())
    print(f"  {solver} missed: {', '.join(names) or 'none'}", file=sys.stderr)


def _solved(attempts: list[Attempt], claims: bool) -> str:
    text = f"{sum(attempt.solved for attempt in attempts)} of {len(attempts)}"
    false = sum(attempt.claimed and not attempt.solved for attempt in attempts)
    return f"{text}; {false} false claims" if claims else text


def _evaluations(attempts: list[Attempt]) -> str:
    counts = [attempt.evaluations for attempt in attempts]
    hessians = sum(attempt.hessians for attempt in attempts)
    return f"{sum(counts):,} ({hessians:,} with Hessian); median {statistics.median(counts):,.0f}"


def compare(
    title: str, ours: list[Attempt], peer: str, theirs: list[Attempt], *, claims: bool
) -> Iterator[Row]:
    """Costs cover only the runs that both sides solved, so that giving up is never cheap."""
    lead = sum(a.solved - b.solved for a, b in zip(ours, theirs, strict=True))
    yield Row(f"{title}, solved", _solved(ours, claims), peer, _solved(theirs, claims), f"{lead:+}")

    shared = [(a, b) for a, b in zip(ours, theirs, strict=True) if a.solved and b.solved]
    if not shared:
        return
    ours, theirs = [a for a, _ in shared], [b for _, b in shared]
    ratio = sum(a.evaluations for a in ours) / sum(b.evaluations for b in theirs)
    yield Row(
        f"{title}, evaluations on {len(shared)} both solved",
        _evaluations(ours),
        peer,
        _evaluations(theirs),
        f"{ratio:.2f}x as many",
    )
    yield speed_row(
        f"{title}, time on {len(shared)} both solved",
        sum(a.seconds for a in ours),
        peer,
        sum(b.seconds for b in theirs),
    )
