"""Runs Talweg's side of a benchmark, from the programs that bench/run has built."""

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from harness import Array, BenchmarkError, median_time

Json = dict[str, Any]

BUILD = Path(__file__).resolve().parents[1] / "build"

# For peers that use OpenMP. Unbound, its threads can share a core and spin against each other, as
# can OpenBLAS's idle ones. Not for this process, whose children would inherit a single core.
BOUND_THREADS = ("env", "OMP_PROC_BIND=true", "OPENBLAS_NUM_THREADS=1")


def run_json(command: list[str], stdin: str = "") -> Json:
    """The JSON that a successful command prints."""
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        output = (done.stderr + done.stdout).strip()
        raise BenchmarkError(f"{' '.join(command)} exited with {done.returncode}: {output}")
    try:
        answer: Json = json.loads(done.stdout)
    except json.JSONDecodeError as error:
        raise BenchmarkError(f"{' '.join(command)} did not print one JSON value") from error
    return answer


def program_path(name: str) -> Path:
    return BUILD / "bench" / f"bench_{name}"


def has_peer(name: str) -> bool:
    """Whether peers/NAME.cpp was built. If not, say so."""
    found = program_path(name).exists()
    if not found:
        print(f"Leaving out {name}, whose library is not installed", file=sys.stderr)
    return found


def run_program(name: str, job: Json, *, openmp: bool = False) -> Json:
    """Give a job to the program built from NAME.cpp."""
    launcher = BOUND_THREADS if openmp else ()
    return run_json([*launcher, str(program_path(name))], json.dumps(job))


def time_program(
    name: str, columns: Mapping[str, Array], job: Json, *, repeats: int, openmp: bool = False
) -> tuple[float, Json]:
    """The median seconds of a program's calls on columns in its memory, and its answer."""
    with tempfile.TemporaryDirectory() as folder:
        paths = {column: f"{folder}/{index}.f64" for index, column in enumerate(columns)}
        for column, values in columns.items():
            values.tofile(paths[column])
        answer = run_program(name, {**job, "columns": paths, "repeats": repeats}, openmp=openmp)
    return statistics.median(answer["seconds"]), answer


def time_fit(
    model: str,
    columns: Mapping[str, Array],
    start: Mapping[str, float],
    *,
    repeats: int,
    solver: Json | None = None,
) -> tuple[float, Json]:
    """The median seconds of talweg::fit on data in memory, and its result."""
    job = {"model": model, "start": dict(start), "solver": solver or {}}
    seconds, answer = time_program("time_fit", columns, job, repeats=repeats)
    return seconds, answer["result"]


def time_descent_step(
    model: str,
    columns: Mapping[str, Array],
    start: Mapping[str, float],
    *,
    rate: float,
    steps: tuple[int, int],
    repeats: int,
) -> tuple[float, Json]:
    """The seconds of one step of gradient descent, and the result of the shorter descent.

    The public API has no single step. The difference of two descents cancels their fixed costs.
    """

    def descend(count: int) -> tuple[float, Json]:
        solver = {"method": "gd", "rate": rate, "steps": count}
        seconds, result = time_fit(model, columns, start, repeats=repeats, solver=solver)
        if result["iterations"] != count:
            raise BenchmarkError(f"our descent stopped early: {result['message']}")
        return seconds, result

    few, many = steps
    (short_seconds, short), (long_seconds, _) = descend(few), descend(many)
    if long_seconds <= short_seconds:
        raise BenchmarkError(f"{many} steps took no longer than {few}, so noise hides their time")
    return (long_seconds - short_seconds) / (many - few), short


def require_converged(result: Json) -> None:
    if result["status"] != "converged":
        raise BenchmarkError(f"our fit ended as {result['status']}: {result['message']}")


def fit_arguments(paths: Iterable[str | Path], model: str, start: Mapping[str, float]) -> list[str]:
    values = ",".join(f"{name}={value}" for name, value in start.items())
    return ["fit", *map(str, paths), model, "--start", values]


def command_line(arguments: list[str]) -> list[str]:
    return [str(BUILD / "talweg"), *arguments, "--json"]


def time_process(command: list[str], repeats: int) -> tuple[float, Json]:
    """The median seconds of a command from start to exit, and the JSON that it prints."""
    return median_time(partial(run_json, command), repeats)


def run_metered(command: list[str], stdin: str = "") -> tuple[int, Json]:
    """The peak resident bytes of a successful command, and the JSON that it prints."""
    # Through GNU time, because a direct child would inherit this process's far larger peak.
    with tempfile.NamedTemporaryFile("r") as report:
        meter = ["time", "--format=%M", f"--output={report.name}"]
        result = run_json([*meter, *command], stdin)
        return int(report.read()) * 1024, result


def peak_memory(arguments: list[str]) -> tuple[int, Json]:
    """The peak resident bytes of the command, and its result."""
    return run_metered(command_line(arguments))


def program_peak_memory(name: str, job: Json) -> int:
    """The peak resident bytes of the program built from NAME.cpp."""
    return run_metered([str(program_path(name))], json.dumps(job))[0]
