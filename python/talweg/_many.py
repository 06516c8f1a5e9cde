"""One model fitted to each of many series."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from talweg import _core
from talweg._data import (
    Array,
    Column,
    as_table,
    column_names,
    columns_of,
    data_floats,
    floats_in_shape,
    quoted,
)
from talweg._fit import split_arguments
from talweg._options import words_of
from talweg._traced import trace_model


@dataclass(frozen=True)
class ManyFits:
    """Arrays with an entry for each series; NaN where a value does not exist."""

    parameters: dict[str, Array]
    stderr: dict[str, Array]
    rss: Array
    status: NDArray[np.str_]

    @property
    def converged(self) -> NDArray[np.bool_]:
        return np.asarray(self.status == "converged")

    def __getitem__(self, name: str) -> Array:
        return self.parameters[name]


def fit_many(
    model: str | Callable[..., Any],
    x: Any,
    y: Any,
    start: Mapping[str, Any] | None = None,
    **options: Any,
) -> ManyFits:
    """Fit one model to each row of `y`, in parallel.

    Args:
        model: A formula such as "y ~ a*exp(-b*x)", or a function of x that can be traced.
        x: The predictor, or a table of predictors and a sigma, common to all series.
        y: The series, along the last axis. NaN marks a missing value.
        start: For each parameter one value, or one for each series. Without it each series gets its
            own search, which takes far longer than the fit.
        **options: As for `fit`.
    """
    table, y = as_table(x, "x"), data_floats(y, "y")
    if isinstance(model, str):
        # Only the right side names columns; the left names y.
        response, _, mentions = re.sub("[~=]", "~", model, count=1).partition("~")
    else:
        predictors, names, call = split_arguments(model, column_names(table))
        response, mentions = "y", quoted(predictors)
    response = response.strip(" `")
    columns = [c for c in columns_of(table, mentions, options.get("sigma")) if c.name != response]
    # The core takes the length of a series from the first column.
    columns.sort(key=lambda column: not column.is_read)
    arrays = {column.name: column.floats() for column in columns if column.is_read}
    if y.ndim < 2 or any(values.shape != y.shape[-1:] for values in arrays.values()):
        raise ValueError("y must have one series in each row, as long as x")
    shape = y.shape[:-1]
    starts = {
        name: floats_in_shape(value, shape, f"the start of {name}")
        for name, value in (start or {}).items()
    }

    traced = None
    if not isinstance(model, str):
        traced = trace_model(call, {name: arrays[name] for name in predictors}, names)
        first = [starts[name].flat[0] if name in starts and y.size else 1 for name in names]
        if traced is None or not traced.matches(np.nan_to_num(first, nan=1).tolist()):
            raise ValueError("fit_many needs a formula or a function that can be traced")
        model = f"y ~ {traced.expression}"
        columns = [column for column in columns if column.is_read]
        columns += [Column(name, values) for name, values in traced.captured.items()]

    fits = _core.fit_many(model, columns, response, y, starts, words_of(options))

    def by_name(key: str) -> dict[str, Array]:
        return dict(
            zip(
                fits["names"],
                np.moveaxis(fits[key].reshape(*shape, len(fits["names"])), -1, 0),
                strict=True,
            )
        )

    result = ManyFits(
        by_name("parameters"),
        by_name("stderr"),
        fits["rss"].reshape(shape),
        np.array(fits["status_names"])[fits["status_codes"].astype(int)].reshape(shape),
    )
    if traced:
        fitted = np.flatnonzero(result.converged)
        ends = [
            {name: values.flat[index] for name, values in result.parameters.items()}
            | (options.get("fix") or {})
            for index in fitted[:: 1 + len(fitted) // 16]
        ]
        if ends and not traced.matches(*([end[name] for name in traced.names] for end in ends)):
            raise ValueError("the function differs from its trace; write it as a formula")
    return result
