"""Results, whose attributes are the keys of the command's JSON."""

import html
import json
import os
from collections.abc import Callable
from typing import Any

import numpy as np

from talweg._data import Array
from talweg._model import Model, Prediction
from talweg._plot import draw


class Result:
    """The end of a minimisation.

    `derivatives` says how they were obtained: "exact" for a formula, "traced" for a function that
    became one, "supplied", or "finite differences".
    """

    status: str
    message: str
    parameters: dict[str, float]
    objective: float
    at_bound: list[str]
    method: str
    iterations: int
    evaluations: int
    seconds: dict[str, float]
    notes: list[str]
    runs: list[dict[str, Any]]
    minima: list[dict[str, Any]]

    def __init__(
        self,
        texts: dict[str, str],
        derivatives: str,
        redraw: Callable[[], dict[str, str]] | None = None,
        **overrides: Any,
    ) -> None:
        self.runs, self.minima = [], []
        self.__dict__.update(json.loads(texts["json"]), **overrides)
        self.derivatives = derivatives
        self.x: Array = np.array(list(self.parameters.values()), float)
        self._texts = texts
        self._redraw = redraw

    @property
    def converged(self) -> bool:
        return self.status == "converged"

    @property
    def history(self) -> str:
        """Each step as CSV, if `history=True` was given."""
        return self._texts["history"]

    def __getitem__(self, name: str) -> float:
        return self.parameters[name]

    def plot(self, path: str | os.PathLike[str] | None = None) -> Any:
        """The command's picture as a Matplotlib figure, also saved if a path is given.

        The picture needs the data or the steps, which a result does not keep, so the first call
        solves again.
        """
        if self._redraw is not None:
            again = self._redraw()
            if (
                json.loads(again["json"])["parameters"]
                != json.loads(self._texts["json"])["parameters"]
            ):
                raise ValueError("the data or the function has changed since this result was made")
            self._texts["figure"], self._redraw = again["figure"], None
        figure = json.loads(self._texts["figure"])
        if not figure["panels"]:
            raise ValueError("this result has no picture: it was pickled, or its model not traced")
        return draw(figure, path)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_redraw": None}

    def __repr__(self) -> str:
        return self._texts["report"].rstrip()

    def _table(self) -> list[list[Any]]:
        return [["", "value"], *map(list, self.parameters.items()), ["objective", self.objective]]

    def _repr_html_(self) -> str:
        def cell(value: Any) -> str:
            text = (
                f"{value:.6g}" if isinstance(value, float) else "" if value is None else str(value)
            )
            return f"<td>{html.escape(text)}</td>"

        rows = "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in self._table())
        remarks = html.escape(". ".join([self.message, *self.notes]))
        return f"<table>{rows}</table><p><b>{self.status}</b>: {remarks}</p>"


class FitResult(Result):
    """A fit. Where a value does not exist, such as the error of a fixed parameter, it is None."""

    stderr: dict[str, float | None]
    intervals: dict[str, list[float] | None]
    profile_intervals: dict[str, list[float] | None]
    correlations: dict[str, dict[str, float | None]]
    undetermined: list[str]
    rss: float
    reduced_chi_square: float | None
    r_squared: float | None
    aic: float | None
    bic: float | None
    degrees_of_freedom: int
    rows_used: int
    rows_skipped: int
    groups: list[dict[str, Any]]

    @property
    def model(self) -> Model:
        if "model" not in self._texts:
            raise ValueError(
                "this model is no formula of its columns alone; call your function instead"
            )
        return Model(self._texts["model"])

    def predict(self, data: Any, **options: Any) -> Prediction:
        """See Model.predict."""
        return self.model.predict(data, **options)

    def save(self, path: str | os.PathLike[str]) -> None:
        """See Model.save."""
        self.model.save(path)

    def _table(self) -> list[list[Any]]:
        if groups := getattr(self, "groups", None):
            header = ["group", *groups[0]["parameters"], "status"]
            return [header, *([g["group"], *g["parameters"].values(), g["status"]] for g in groups)]
        rows = [[name, value, self.stderr[name]] for name, value in self.parameters.items()]
        return [["", "value", "standard error"], *rows, ["RSS", self.rss, None]]
