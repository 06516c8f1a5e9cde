"""The command's peak memory on a million generated rows of CSV, against the columns it uses."""

import tempfile
from collections.abc import Iterator

import numpy as np

import gauss1
import ours
from harness import Row, megabytes, require_close


def run() -> Iterator[Row]:
    data = gauss1.generate()
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/gauss1-generated.csv"
        table = np.column_stack(list(data.values()))
        np.savetxt(path, table, fmt="%.17g", delimiter=",", header=",".join(data), comments="")
        peak, result = ours.peak_memory(ours.fit_arguments([path], gauss1.FORMULA, gauss1.START))

    # A fit that lost rows would look frugal.
    require_close("rows used", result["rows_used"], gauss1.ROWS, 0)
    fitted = gauss1.model(data["x"], *gauss1.as_vector(result["parameters"]))
    rss = np.sum((data["y"] - fitted) ** 2)
    require_close("sum of squares", result["rss"], rss, 1e-9 * rss)

    columns = sum(values.nbytes for values in data.values())
    excess = f"{megabytes(peak - columns)} more"
    yield Row("Gauss1, peak memory", megabytes(peak), "used columns", megabytes(columns), excess)
