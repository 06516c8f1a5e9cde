"""The gradient of a C++ network written with Eigen, against backpropagation by hand."""

from collections.abc import Iterator
from statistics import median

import numpy as np

import ours
from goals import within_row
from harness import Row, require_close

BATCHES = (100, 500)
REPEATS = 501


def run() -> Iterator[Row]:
    for rows in BATCHES:
        answer = ours.run_program("tape_network", {"rows": rows, "repeats": REPEATS})
        tolerance = 1e-11 * np.max(np.abs(answer["hand_gradient"]))
        require_close("the gradient", answer["gradient"], answer["hand_gradient"], tolerance)
        yield within_row(
            f"64-32-10 network in C++, {rows} rows, gradient",
            median(answer["seconds"]),
            "Backpropagation by hand",
            median(answer["hand_seconds"]),
            goal=3,
        )
