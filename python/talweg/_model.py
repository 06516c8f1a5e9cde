"""A fitted model apart from its data."""

import json
import os
import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from talweg import _core
from talweg._data import Array, as_table, columns_of, paths_of, quoted
from talweg._options import PREDICT, checked


@dataclass(frozen=True)
class Prediction:
    """One entry for each row, with 95% bands; NaN where a value does not exist.

    Of a model with several responses, these are the first one's, and `responses` has each by name.
    """

    predicted: Array
    confidence_low: Array
    confidence_high: Array
    prediction_low: Array
    prediction_high: Array
    responses: dict[str, "Prediction"] = field(default_factory=dict)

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
        self._sigma: str = fields["sigma"]
        self._labels: dict[str, list[str]] = fields.get("labels") or (
            {fields["by"]: list(self.parameters)} if fields["by"] else {}
        )

    def predict(self, data: Any, **options: Any) -> Prediction:
        """Apply the model to a file or a table; with one predictor, an array will do."""
        paths, columns = paths_of(data), []
        if not paths:
            table = as_table(data, self.predictors[0]) if len(self.predictors) == 1 else data
            # A label that is compared, and the response of a density, are no predictors.
            reads_more = re.search(r"[\"'“$]|mixture|density|loglik", self.formula)
            mentions = f"{quoted(self.predictors)} {self.formula if reads_more else ''}"
            columns = columns_of(table, mentions, self._sigma, labels=self._labels)
        first, named = _core.predict(self._saved, columns, paths, checked(PREDICT, options))
        return replace(
            Prediction(*first),
            responses={name: Prediction(*bands) for name, bands in named.items()},
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model, whole or not at all, in the command's format."""
        _core.write_file(os.fspath(path), self._saved)

    def _values_as_json(self) -> str:
        return self._saved

    def __repr__(self) -> str:
        return f"Model({self.formula!r}, {self.parameters})"


def load(path: str | os.PathLike[str]) -> Model:
    """Open a model that Python or the command has saved."""
    return Model(_core.load(os.fspath(path)))
