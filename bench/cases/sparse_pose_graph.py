"""A generated pose graph through the C++ least_squares, against Ceres."""

import statistics
from collections.abc import Iterator

import numpy as np

import ours
from goals import faster_row
from harness import Row, power_of_ten
from ours import Json
from sparse import ceres_peer

POSES, BLOCKS = 10_000, 60
NOISE = np.array([0.05, 0.05, 0.003])


def generate() -> Json:
    """A walk on a grid of streets. A place that is seen again closes a loop with its last visit."""
    random = np.random.default_rng(0)
    truth = np.zeros((POSES, 3))
    pairs, last_visit = [], {(0, 0): 0}
    for k in range(1, POSES):
        while True:
            heading = truth[k - 1, 2] + random.choice([0, 0, 0, 1, -1]) * np.pi / 2
            place = np.rint(truth[k - 1, :2] + [np.cos(heading), np.sin(heading)])
            if abs(place).max() <= BLOCKS / 2:
                break
        truth[k] = [*place, heading]
        pairs.append((k - 1, k))
        if (key := tuple(place)) in last_visit:
            pairs.append((last_visit[key], k))
        last_visit[key] = k

    edges, start = [], np.zeros_like(truth)
    for a, b in pairs:
        dx, dy, turn = truth[b] - truth[a]
        c, s = np.cos(truth[a, 2]), np.sin(truth[a, 2])
        move = random.normal([c * dx + s * dy, c * dy - s * dx, turn], NOISE)
        edges.append([a, b, move.tolist()])
        if b == a + 1:  # The start is dead reckoning.
            c, s = np.cos(start[a, 2]), np.sin(start[a, 2])
            start[b] = start[a] + [c * move[0] - s * move[1], s * move[0] + c * move[1], move[2]]
    return {"edges": edges, "weights": (1 / NOISE).tolist(), "start": start.ravel().tolist()}


def run() -> Iterator[Row]:
    if not ours.has_peer("sparse_ceres"):
        return
    job = generate()
    result = ours.run_program("pose_graph_talweg", job | {"repeats": 5})
    ours.require_converged(result)
    setups = [
        {"solver": "SPARSE_NORMAL_CHOLESKY", "library": library}
        for library in ("SUITE_SPARSE", "EIGEN_SPARSE")
    ]
    theirs, peer = ceres_peer.fastest(job, setups, result["rss"])
    task = f"Pose graph in C++, {power_of_ten(POSES)} poses, {len(job['edges']):,} edges"
    yield faster_row(task, statistics.median(result["seconds"]), peer, theirs, goal=1)
