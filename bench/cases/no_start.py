"""Random fits with no, partial and rough starts, against fits that begin at the true parameters.

BENCH_KEEP=FOLDER keeps each miss there, with a script that repeats it. BENCH_SEED=N draws
other problems, and BENCH_PROBLEMS=N another number of them.
"""

import os
import statistics
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from curves import solvers
from curves.problem import generate
from curves.trials import TOLERANCE, Trial, Trials
from goals import verdict
from harness import Row

PEER = "curve_fit, default call"
GOAL = 0.995
# One problem in so many is also fitted in groups, if it is small, or joined by an unbounded one.
SHARED_EVERY, UNBOUNDED_EVERY = 5, 7
MOST_ROWS_IN_A_GROUP = 1000


def attempt(number: int) -> list[Trial]:
    seed = int(os.environ.get("BENCH_SEED", "0"))
    problem = generate(seed, number)
    kept = os.environ.get("BENCH_KEEP")
    with tempfile.TemporaryDirectory() as folder:
        rng = np.random.default_rng([seed, number, 1])
        trials = Trials(problem, rng, Path(folder), Path(kept) if kept else None)
        done = trials.with_each_start()
        if number % SHARED_EVERY == 0 and len(problem.x) <= MOST_ROWS_IN_A_GROUP:
            done.append(trials.shared())
        if number % UNBOUNDED_EVERY == 0:
            done.append(trials.without_best_fit(number))
    theirs, target = solvers.default_curve_fit(problem), done[0].target
    return [
        *done,
        Trial(PEER, problem.name, theirs, theirs.rss <= target * (1 + TOLERANCE), target),
    ]


def print_misses(trials: list[Trial]) -> None:
    for trial in trials:
        if not trial.solved:
            ratio = f", {trial.attempt.rss / trial.target:.6g}x the RSS" if trial.target else ""
            print(f"  {trial.kind}: {trial.name} {trial.attempt.status}{ratio}", file=sys.stderr)
    doubted = [t for t in trials if t.solved and t.target and t.attempt.status != "converged"]
    names = (
        f"{trial.name} {trial.attempt.status}" for trial in doubted if trial.kind == "No start"
    )
    print(f"  solved but not converged: {', '.join(names) or 'none'}", file=sys.stderr)
    slowest = sorted(trials, key=lambda trial: -trial.attempt.seconds)[:5]
    times = (f"{trial.name} ({trial.kind}) {trial.attempt.seconds:.2f} s" for trial in slowest)
    print(f"  slowest: {', '.join(times)}", file=sys.stderr)


def share_solved(trials: list[Trial]) -> float:
    return sum(trial.solved for trial in trials) / len(trials)


def summary(trials: list[Trial]) -> str:
    false = sum(not trial.solved and trial.attempt.status == "converged" for trial in trials)
    seconds = [trial.attempt.seconds for trial in trials]
    return (
        f"{share_solved(trials):.1%} of {len(trials):,}; {false} missed but converged; "
        f"median {statistics.median(seconds) * 1e3:,.1f} ms, worst {max(seconds):.1f} s"
    )


def run() -> Iterator[Row]:
    numbers = range(int(os.environ.get("BENCH_PROBLEMS", "1000")))
    with ProcessPoolExecutor(2, initializer=threadpool_limits, initargs=(1,)) as pool:
        by_problem = list(pool.map(attempt, numbers, chunksize=2))
    by_kind: dict[str, list[Trial]] = {}
    for trials in by_problem:
        for trial in trials:
            by_kind.setdefault(trial.kind, []).append(trial)
    theirs = by_kind.pop(PEER)
    mine = [trial for trials in by_kind.values() for trial in trials]
    print_misses(mine)

    for kind, trials in by_kind.items():
        against = (PEER, summary(theirs)) if kind == "No start" else ("", "")
        yield Row(kind, summary(trials), *against, "")
    share = share_solved(mine)
    yield Row("All of those", f"{share:.2%}", "", "", "", f"{GOAL:.1%}", verdict(share >= GOAL))
    higher = [
        partial.name
        for unaided, partial, *_ in by_problem
        if partial.attempt.rss > unaided.attempt.rss * (1 + TOLERANCE)
    ]
    print(f"  higher with a partial start: {', '.join(higher) or 'none'}", file=sys.stderr)
    task = "A partial start ends higher than no start"
    yield Row(task, str(len(higher)), "", "", "", "0", verdict(not higher))
