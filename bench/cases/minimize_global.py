"""`talweg minimize --global` at default settings against SciPy's and NLopt's global solvers."""

from collections.abc import Iterator

from harness import Row
from minima import peers, score
from minima.attempt import run_peer, run_talweg
from minima.global_problems import PROBLEMS, from_random_start

SEEDS = (0, 1, 2)


def run() -> Iterator[Row]:
    runs = [(from_random_start(problem, seed), seed) for problem in PROBLEMS for seed in SEEDS]
    ours = [run_talweg(problem, "--global", "--seed", str(seed)) for problem, seed in runs]
    score.check_minima("Talweg", ours)
    for name, peer in peers.GLOBAL.items():
        theirs = [run_peer(peer, problem, seed) for problem, seed in runs]
        score.check_minima(name, theirs)
        # No solver claims to have proved that its minimum is the lowest.
        yield from score.compare("Global", ours, name, theirs, claims=False)
