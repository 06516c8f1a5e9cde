"""`talweg minimize` at default settings against SciPy's and NLopt's local solvers."""

from collections.abc import Iterator

from harness import Row
from minima import peers, score
from minima.attempt import run_peer, run_talweg
from minima.local_problems import PROBLEMS
from minima.symbolic import functions_of


def run() -> Iterator[Row]:
    for problem in PROBLEMS:
        functions_of(problem.formula, tuple(problem.start)).prepare_hessian()

    ours = [run_talweg(problem) for problem in PROBLEMS]
    score.check_minima("Talweg", ours)
    for name, peer in peers.LOCAL.items():
        run_peer(peer, PROBLEMS[0])  # Keeps imports on first use out of the times.
        theirs = [run_peer(peer, problem) for problem in PROBLEMS]
        score.check_minima(name, theirs)
        yield from score.compare("Local", ours, name, theirs, claims=True)
