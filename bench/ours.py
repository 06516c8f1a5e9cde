"""Runs Talweg's side of a benchmark, from the programs that bench/run has built."""

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from harness import Array, BenchmarkError

Json = dict[str, Any]

BUILD = Path(__file__).resolve().parents[1] / "build"


def run_json(command: list[str], stdin: str = "") -> Json:
    """The JSON that a successful command prints."""
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        output = (done.stderr + done.stdout).strip()
        raise BenchmarkError(f"{' '.join(command)} exited with {done.returncode}: {output}")
    answer: Json = json.loads(done.stdout)
    return answer


def program_path(name: str) -> Path:
    return BUILD / "bench" / f"bench_{name}"


def has_peer(name: str) -> bool:
    """Whether peers/NAME.cpp was built. If not, say so."""
    found = program_path(name).exists()
    if not found:
        print(f"Leaving out {name}, whose library is not installed", file=sys.stderr)
    return found


def run_program(name: str, job: Json) -> Json:
    """Give a job to the program built from NAME.cpp."""
    return run_json([str(program_path(name))], json.dumps(job))


def time_fit(
    model: str,
    columns: Mapping[str, Array],
    start: Mapping[str, float],
    *,
    repeats: int,
    solver: Json | None = None,
) -> tuple[float, Json]:
    """The median seconds of talweg::fit on data in memory, and its result."""
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: f"{folder}/{index}.f64" for index, name in enumerate(columns)}
        for name, values in columns.items():
            values.tofile(paths[name])
        job = {"model": model, "columns": paths, "start": dict(start), "solver": solver or {}}
        answer = run_program("time_fit", {**job, "repeats": repeats})
    return statistics.median(answer["seconds"]), answer["result"]


def run_metered(command: list[str], stdin: str = "") -> tuple[int, Json]:
    """The peak resident bytes of a successful command, and the JSON that it prints."""
    # Through GNU time, because a direct child would inherit this process's far larger peak.
    with tempfile.NamedTemporaryFile("r") as report:
        meter = ["time", "--format=%M", f"--output={report.name}"]
        result = run_json([*meter, *command], stdin)
        return int(report.read()) * 1024, result


def peak_memory(arguments: list[str]) -> tuple[int, Json]:
    """The peak resident bytes of the command, and its result."""
    return run_metered([str(BUILD / "talweg"), *arguments, "--json"])


def program_peak_memory(name: str, job: Json) -> int:
    """The peak resident bytes of the program built from NAME.cpp."""
    return run_metered([str(program_path(name))], json.dumps(job))[0]
