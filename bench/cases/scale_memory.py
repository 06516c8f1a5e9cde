"""The command's peak memory on a generated file whose columns are three times its budget."""

from collections.abc import Iterator

import ours
from fits import large_files
from fits.large_files import BUDGET, ROWS
from goals import verdict
from harness import Row, megabytes, power_of_ten

AMPLE = "16G"
GOAL_BYTES = 300_000_000


def run() -> Iterator[Row]:
    with large_files.fit_arguments(ROWS) as arguments:
        peak, streamed = ours.peak_memory([*arguments, "--memory", BUDGET])
        ample_peak, in_memory = ours.peak_memory([*arguments, "--memory", AMPLE])
    large_files.check_fit(streamed, ROWS)
    large_files.require_same_fit(streamed, in_memory)
    yield Row(
        f"Peak memory with --memory {BUDGET}, {power_of_ten(ROWS)} rows",
        megabytes(peak),
        f"--memory {AMPLE}",
        megabytes(ample_peak),
        f"{peak / ample_peak:.2f}x the memory",
        f"under {GOAL_BYTES / 1e6:g} MB",
        verdict(peak < GOAL_BYTES),
    )
