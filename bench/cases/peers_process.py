"""The command from start to exit on generated CSV files: a million rows, and thirty."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import gauss1
import ours
from fits import peers, shapes
from fits.accuracy import SLACKS, time_to_accuracy
from fits.problem import GAUSS1, Problem
from goals import faster_row, verdict
from harness import Row, milliseconds, require_close

PANDAS_SCRIPT = Path(__file__).parents[1] / "pandas_fit.py"
SMALL_GOAL_SECONDS = 0.020


def time_command(problem: Problem, path: Path, repeats: int) -> float:
    """Write the problem to `path` with every digit, and time our fit of that file."""
    pl.DataFrame(problem.columns).write_csv(path)
    arguments = ours.fit_arguments([path], problem.model.formula, problem.model.start)
    seconds, result = ours.time_process(ours.command_line(arguments), repeats)
    problem.check_ours(result)
    require_close("rows used", result["rows_used"], len(problem.x), 0)
    return seconds


def large_file(path: Path) -> Row:
    problem = Problem(GAUSS1, gauss1.generate())
    mine = time_command(problem, path, repeats=11)

    timer = peers.analytic_curve_fit(problem)
    slack = time_to_accuracy("curve_fit alone", timer, problem.minimum, SLACKS, 1).tolerance
    script = [sys.executable, str(PANDAS_SCRIPT), str(path), str(slack / gauss1.ROWS)]
    seconds, answer = ours.time_process(script, repeats=3)
    problem.minimum.require("the script's parameters", np.array(answer["parameters"]))
    task = "The command, Gauss1 in 10^6 rows of CSV"
    return faster_row(task, mine, "pandas and curve_fit", seconds, goal=25)


def small_file(path: Path) -> Row:
    seconds = time_command(shapes.generate(shapes.DECAY, 30), path, repeats=101)
    return Row(
        "The command, a decay in 30 rows of CSV",
        milliseconds(seconds),
        against="",
        theirs="",
        outcome="",
        goal=f"under {SMALL_GOAL_SECONDS * 1e3:g} ms",
        verdict=verdict(seconds < SMALL_GOAL_SECONDS),
    )


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield large_file(Path(folder, "gauss1-generated.csv"))
        yield small_file(Path(folder, "decay-generated.csv"))
