"""The gradient of a C++ function, recorded afresh in each call, against ADOL-C and CppAD."""

from collections.abc import Iterator
from statistics import median

import numpy as np

import ours
from harness import Row, require_close
from ours import Json

FUNCTIONS = {
    "rosenbrock": "Rosenbrock, n = 10^5",
    "logistic": "Logistic likelihood",
    "network": "Small network",
}
# Each peer's program, and the settings of which the fastest counts.
PEERS: dict[str, tuple[str, list[Json]]] = {
    "ADOL-C": ("tape_adolc", [{}, {"singletons": True}]),
    "CppAD": ("tape_cppad", [{}]),
}
REPEATS = 51


def run() -> Iterator[Row]:
    peers = {peer: entry for peer, entry in PEERS.items() if ours.has_peer(entry[0])}
    for function, title in FUNCTIONS.items():
        job = {"function": function, "repeats": REPEATS}
        mine = ours.run_program("tape_talweg", job)
        seconds, plain = median(mine["seconds"]), median(mine["plain_seconds"])
        tolerance = 1e-11 * np.max(np.abs(mine["gradient"]))
        for peer, (program, settings) in peers.items():
            answers = [ours.run_program(program, job | setting) for setting in settings]
            for answer in answers:
                require_close(f"{peer}'s gradient", mine["gradient"], answer["gradient"], tolerance)
            theirs = min(median(answer["seconds"]) for answer in answers)
            yield Row(
                f"{title}, gradient",
                describe(seconds, plain),
                peer,
                describe(theirs, plain),
                f"{theirs / seconds:.1f}x as fast",
            )


def describe(seconds: float, plain: float) -> str:
    return f"{seconds * 1e3:.2f} ms, {seconds / plain:.1f}x plain"
