"""The script that the command competes with: pandas_fit.py CSV FTOL fits Gauss1 and prints JSON."""

import json
import sys

import pandas as pd
from scipy.optimize import curve_fit

import gauss1


def main(path: str, ftol: str) -> None:
    frame = pd.read_csv(path, dtype=float, na_filter=False)
    found, _ = curve_fit(
        gauss1.model,
        frame["x"].to_numpy(),
        frame["y"].to_numpy(),
        list(gauss1.START.values()),
        jac=gauss1.jacobian,
        col_deriv=True,
        ftol=float(ftol),
    )
    print(json.dumps({"parameters": found.tolist()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
