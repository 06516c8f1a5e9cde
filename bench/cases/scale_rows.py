"""What ten times the generated rows costs, in memory and past the memory budget."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import gauss1
import ours
from fits import large_files
from fits.problem import GAUSS1, Problem
from goals import within_row
from harness import Row, power_of_ten


def time_in_memory(rows: int) -> float:
    return Problem(GAUSS1, gauss1.generate(rows)).time_ours(repeats=11)


def time_command(rows: int) -> float:
    with large_files.fit_arguments(rows) as arguments:
        command = ours.command_line([*arguments, "--memory", large_files.BUDGET])
        seconds, result = ours.time_process(command, repeats=3)
    large_files.check_fit(result, rows)
    return seconds


def growth(title: str, time_fit: Callable[[int], float], sizes: list[int]) -> Iterator[Row]:
    times = [(f"{power_of_ten(rows)} rows", time_fit(rows)) for rows in sizes]
    for (fewer, before), (more, after) in pairwise(times):
        yield within_row(f"{title}, {more}", after, fewer, before, goal=11)


def run() -> Iterator[Row]:
    yield from growth("Gauss1 in memory", time_in_memory, [10**5, 10**6, 10**7])
    title = f"The command with --memory {large_files.BUDGET}"
    yield from growth(title, time_command, [large_files.ROWS // 10, large_files.ROWS])
