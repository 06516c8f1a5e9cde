#!/usr/bin/env python3
"""Fit each of NIST's regression .dat files in a folder and print the correct digits."""

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from nist_file import Problem, read_problem

ROOT = Path(__file__).resolve().parents[1]
CERTIFIED_DIGITS = 11
ENOUGH_DIGITS = 6


def correct_digits(found: float, certified: float) -> float:
    """NIST's log relative error, kept between 0 and the number of certified digits."""
    error = abs(found - certified) / (abs(certified) or 1)
    return max(0.0, -math.log10(max(error, 10.0**-CERTIFIED_DIGITS)))


def fit(command: Path, problem: Problem, start: dict[str, str]) -> tuple[float, str]:
    """The digits of the worst parameter, or 0 if the fit did not converge, and the status."""
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, f"{problem.name}.csv")
        data.write_text(problem.csv)
        arguments = [str(command), "fit", str(data), problem.formula, "--json"]
        if start:
            arguments += ["--start", ",".join(f"{name}={value}" for name, value in start.items())]
        done = subprocess.run(arguments, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        return 0.0, f"exit code {done.returncode}: {done.stderr.strip()}"
    result = json.loads(done.stdout)
    if result["status"] != "converged":
        return 0.0, result["status"]
    found = result["parameters"]
    digits = min(correct_digits(found[name], value) for name, value in problem.certified.items())
    return digits, result["status"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--command", type=Path, help="default: build/talweg, built if need be")
    options = parser.parse_args()

    problems = []
    for path in sorted(options.folder.glob("*.dat")):
        try:
            problems.append(read_problem(path))
        except (OSError, ValueError) as error:
            parser.error(f"{path}: {error}")
    if not problems:
        parser.error(f"no .dat files in {options.folder}")
    if options.command is None and subprocess.call([ROOT / "scripts/setup"]) != 0:
        return 1
    command = (options.command or ROOT / "build/talweg").resolve()
    if not command.is_file():
        parser.error(f"no such command: {command}")

    scores: dict[str, list[float]] = {}
    print(f"{'Problem':<10} {'Start':>5} {'Digits':>6}  Status")
    for problem in problems:
        for number, start in enumerate(problem.starts or [{}], 1):
            digits, status = fit(command, problem, start)
            scores.setdefault("Nonlinear" if start else "Linear", []).append(digits)
            print(f"{problem.name:<10} {number if start else '-':>5} {digits:6.1f}  {status}")

    print()
    for kind, runs in scores.items():
        good = sum(digits >= ENOUGH_DIGITS for digits in runs)
        print(
            f"{kind}: {good} of {len(runs)} runs with {ENOUGH_DIGITS}+ digits, "
            f"mean {statistics.fmean(runs):.2f}, worst {min(runs):.1f}"
        )
    return int(any(min(runs) < ENOUGH_DIGITS for runs in scores.values()))


if __name__ == "__main__":
    sys.exit(main())
