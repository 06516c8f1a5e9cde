"""Two MPI ranks against one, from start to exit, with one thread each on this machine."""

import os
from collections.abc import Iterator

import ours
from fits import large_files
from goals import faster_row
from harness import Row, power_of_ten, require_close

# Enough that starting Open MPI is a small share of the time.
ROWS = 10**8
PARTS = 4

SHARED_MEMORY_ONLY = ["--mca", "pml", "ob1", "--mca", "btl", "self,vader"]


def time_ranks(count: int, arguments: list[str]) -> tuple[float, ours.Json]:
    launcher = ["mpirun", "-np", str(count), "--host", f"localhost:{count}", *SHARED_MEMORY_ONLY]
    if os.geteuid() == 0:
        launcher.append("--allow-run-as-root")
    command = ours.command_line([*arguments, "--threads", "1"])
    seconds, result = ours.time_process([*launcher, *command], repeats=5)
    large_files.check_fit(result, ROWS)
    return seconds, result


def run() -> Iterator[Row]:
    with large_files.fit_arguments(ROWS, PARTS) as arguments:
        one_seconds, one = time_ranks(1, arguments)
        two_seconds, two = time_ranks(2, arguments)
    large_files.require_same_fit(two, one)
    ranks = two.get("ranks", {"count": 1})
    require_close("the number of ranks", ranks["count"], 2, 0)

    task = f"Two ranks, {power_of_ten(ROWS)} rows in {PARTS} files"
    yield faster_row(task, two_seconds, "one rank", one_seconds, goal=1.7)
    traffic = f"{ranks['bytes_per_pass']:,} bytes"
    yield Row(f"Exchanged by a rank in the largest pass of {ranks['passes']}", traffic, "", "", "")
