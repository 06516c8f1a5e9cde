"""A fitted model apart from its data."""

import json
import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from talweg import _core
from talweg._inputs import Array, columns_of, paths_of, words_of


@dataclass(frozen=True)
class Prediction:
    """One entry for each row, with 95% bands; NaN where a value does not exist."""

    predicted: Array
    confidence_low: Array
    confidence_high: Array
    prediction_low: Array
    prediction_high: Array

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.predicted, dtype)


class Model:
    """What `talweg fit --save` writes."""

    def __init__(self, saved: str) -> None:
        self._saved = saved
        fields = json.loads(saved)
        self.formula: str = fields["formula"]
        self.predictors: list[str] = fields["predictors"]
        self.parameters: dict[str, Any] = (
            {curve["group"]: curve["parameters"] for curve in fields["curves"]}
            if fields["by"]
            else fields["curves"][0]["parameters"]
        )
        self._mentions = " ".join([*self.predictors, fields["sigma"], fields["by"]])

    def predict(self, data: Any, **options: Any) -> Prediction:
        """Apply the model to a file or a table; with one predictor, an array will do."""
        paths = paths_of(data)
        is_array = isinstance(data, list | tuple | float | int) or getattr(data, "ndim", 2) <= 1
        if not paths and is_array and len(self.predictors) == 1:
            data = {self.predictors[0]: np.atleast_1d(data)}
        columns = [] if paths else columns_of(data, self._mentions)
        return Prediction(**_core.predict(self._saved, columns, paths, words_of(options)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model, whole or not at all, in the command's format."""
        _core.write_file(os.fspath(path), self._saved)

    def __repr__(self) -> str:
        return f"Model({self.formula!r}, {self.parameters})"


def load(path: str | os.PathLike[str]) -> Model:
    """Open a model that Python or the command has saved."""
    return Model(_core.load(os.fspath(path)))
