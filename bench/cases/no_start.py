"""Random fits with no starting values, against fits that begin at the true parameters.

BENCH_KEEP=FOLDER keeps each miss there, with a script that repeats it. BENCH_SEED=N draws
other problems.
"""

import os
import shlex
import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import threadpool_limits

from curves import solvers
from curves.families import FAMILIES
from curves.problem import Problem, generate
from curves.solvers import Attempt
from harness import Row

PROBLEMS = 1000
TOLERANCE = 1e-6
PEER = "curve_fit, default call"


@dataclass(frozen=True)
class Outcome:
    name: str
    family: str
    target: float
    ours: Attempt
    theirs: Attempt

    def solved_by(self, attempt: Attempt) -> bool:
        return attempt.rss <= self.target * (1 + TOLERANCE)


def keep(folder: Path, problem: Problem, outcome: Outcome) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    csv = folder.resolve() / f"{problem.name}.csv"
    problem.write_csv(csv)
    csv.with_suffix(".sh").write_text(
        f"# {outcome.ours.status} with RSS {outcome.ours.rss:.9g}; the target is "
        f"{outcome.target:.9g}\n# {shlex.join(solvers.start_option(problem))}\n"
        f'{shlex.join([str(solvers.COMMAND), "fit", str(csv), problem.formula])} "$@"\n'
    )


def attempt(number: int) -> Outcome:
    problem = generate(int(os.environ.get("BENCH_SEED", "0")), number)
    with tempfile.TemporaryDirectory() as folder:
        csv = Path(folder, "data.csv")
        problem.write_csv(csv)
        unaided = solvers.talweg(problem, csv, [])
        from_truth = solvers.talweg(problem, csv, solvers.start_option(problem))
    target = min(from_truth.rss, solvers.scipy_rss_from_truth(problem))
    theirs = solvers.default_curve_fit(problem)
    outcome = Outcome(problem.name, problem.family.name, target, unaided, theirs)
    if not outcome.solved_by(unaided) and (kept := os.environ.get("BENCH_KEEP")):
        keep(Path(kept), problem, outcome)
    return outcome


def print_misses(outcomes: list[Outcome]) -> None:
    misses = [outcome for outcome in outcomes if not outcome.solved_by(outcome.ours)]
    for family, count in Counter(miss.family for miss in misses).most_common():
        details = (
            f"{miss.name[:4]} {miss.ours.status} {miss.ours.rss / miss.target:.6g}x"
            for miss in misses
            if miss.family == family
        )
        print(f"  missed {count} of {family}: {', '.join(details)}", file=sys.stderr)
    doubted = [
        f"{outcome.name} {outcome.ours.status}"
        for outcome in outcomes
        if outcome.solved_by(outcome.ours) and outcome.ours.status != "converged"
    ]
    print(f"  solved but not converged: {', '.join(doubted) or 'none'}", file=sys.stderr)
    slowest = sorted(outcomes, key=lambda outcome: -outcome.ours.seconds)[:5]
    times = (f"{outcome.name} {outcome.ours.seconds:.2f} s" for outcome in slowest)
    print(f"  slowest: {', '.join(times)}", file=sys.stderr)


def tally(outcomes: list[Outcome], attempts: list[Attempt]) -> tuple[int, int, str]:
    """How many were solved, how many were missed but called converged, and the times."""
    missed = [a for outcome, a in zip(outcomes, attempts, strict=True) if not outcome.solved_by(a)]
    seconds = [a.seconds for a in attempts]
    return (
        len(attempts) - len(missed),
        sum(a.status == "converged" for a in missed),
        f"{statistics.median(seconds) * 1e3:,.1f} ms; {max(seconds) * 1e3:,.0f} ms",
    )


def run() -> Iterator[Row]:
    with ProcessPoolExecutor(2, initializer=threadpool_limits, initargs=(1,)) as pool:
        outcomes = list(pool.map(attempt, range(PROBLEMS), chunksize=5))
    print_misses(outcomes)

    solved, false, times = tally(outcomes, [outcome.ours for outcome in outcomes])
    peer_solved, peer_false, peer_times = tally(outcomes, [outcome.theirs for outcome in outcomes])
    yield Row(
        f"No start, {PROBLEMS:,} fits from {len(FAMILIES)} families, solved",
        f"{solved / PROBLEMS:.1%}",
        PEER,
        f"{peer_solved / PROBLEMS:.1%}",
        f"{solved - peer_solved:+}",
    )
    yield Row(
        "No start, missed but called converged",
        str(false),
        PEER,
        str(peer_false),
        f"{false - peer_false:+}",
    )
    yield Row("No start, median and worst time", times, PEER, peer_times, "")
