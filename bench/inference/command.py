"""Runs the talweg command on columns of numbers."""

import json
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

import ours
from harness import BenchmarkError
from ours import Json


def talweg(before: Sequence[str], columns: Mapping[str, ArrayLike], after: Sequence[str]) -> Json:
    """The data file goes between the arguments. A fit that did not converge is still returned."""
    with tempfile.TemporaryDirectory() as folder:
        csv = Path(folder, "data.csv")
        table = np.column_stack(list(columns.values()))
        np.savetxt(csv, table, fmt="%.17g", delimiter=",", header=",".join(columns), comments="")
        command = [str(ours.BUILD / "talweg"), *before, str(csv), *after, "--json"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise BenchmarkError(f"{' '.join(command)} exited with {done.returncode}: {done.stderr}")
    answer: Json = json.loads(done.stdout)
    return answer


def converged_fit(columns: Mapping[str, ArrayLike], formula: str, *options: str) -> Json:
    result = talweg(["fit"], columns, [formula, *options])
    if result["status"] != "converged":
        raise BenchmarkError(f"the fit ended as {result['status']}: {result['message']}")
    return result
