"""L-BFGS with a supplied gradient in a million variables, against libLBFGS, NLopt and Ceres."""

from collections.abc import Iterator

import ours
from harness import BenchmarkError, Row, require_close
from ours import Json

SIZE = 10**6
# Each function's title, and the objective per variable at which every solver stops.
FUNCTIONS = {"rosenbrock": ("Rosenbrock", 1e-12), "chain": ("Chain of springs", 1e-7)}
PEERS = {"libLBFGS": "lbfgs_liblbfgs", "NLopt": "lbfgs_nlopt", "Ceres": "lbfgs_ceres"}
PEER_PAIRS = (0, 5)  # 0 is the peer's default.
REPEATS = 1  # Each run takes seconds.


def make_job(function: str, size: int) -> Json:
    return {"function": function, "size": size, "target": size * FUNCTIONS[function][1]}


def median_descent(program: str, job: Json) -> Json:
    answers = [ours.run_program(program, job) for _ in range(REPEATS)]
    for answer in answers:
        require_close(f"{program}'s objective", answer["objective"], 0, job["target"])
    return sorted(answers, key=lambda answer: answer["seconds"])[REPEATS // 2]


def describe(answer: Json) -> str:
    return f"{answer['seconds']:.2f} s, {answer['evaluations']} evaluations"


def compare_times() -> Iterator[Row]:
    peers = {peer: program for peer, program in PEERS.items() if ours.has_peer(program)}
    for function, (title, _) in FUNCTIONS.items():
        job = make_job(function, SIZE)
        mine = median_descent("lbfgs_talweg", job)
        for peer, program in peers.items():
            answers = [median_descent(program, job | {"pairs": pairs}) for pairs in PEER_PAIRS]
            best = min(answers, key=lambda answer: answer["seconds"])
            ratio = f"{best['seconds'] / mine['seconds']:.1f}x as fast"
            yield Row(f"{title}, n = 10^6, L-BFGS", describe(mine), peer, describe(best), ratio)


def compare_memory() -> Row:
    small, large = (
        ours.program_peak_memory("lbfgs_talweg", make_job("rosenbrock", size))
        for size in (SIZE // 10, SIZE)
    )
    if large > 11 * small:
        raise BenchmarkError(f"memory grows faster than n: {small} bytes, then {large}")
    return Row(
        "Rosenbrock, n = 10^6, peak memory",
        f"{large / 1e6:.0f} MB",
        "itself at n = 10^5",
        f"{small / 1e6:.0f} MB",
        f"{large / small:.1f}x as large",
    )


def run() -> Iterator[Row]:
    yield from compare_times()
    yield compare_memory()
