"""Fits of formulas and of Python functions."""

import inspect
import json
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from talweg import _core
from talweg._data import (
    GIVEN_SIGMA,
    Array,
    Column,
    column_names,
    columns_of,
    floats,
    floats_in_shape,
    is_given,
    paths_of,
    quietly,
    quoted,
)
from talweg._options import Callback, is_on, words_of
from talweg._results import FitResult
from talweg._traced import TracedModel, trace_model

# The core makes a figure when given this option; the name of the file plays no part.
FIGURE = [("--plot", "-")]


def fit(
    model: str | Callable[..., Any],
    data: Any,
    start: Mapping[str, float] | None = None,
    *,
    response: str = "y",
    callback: Callback | None = None,
    **options: Any,
) -> FitResult:
    """Fit a model to data. No starting values are needed.

    Args:
        model: A formula such as "y ~ a*exp(-b*x)", or a function such as
            `lambda x, a, b: a * np.exp(-b * x)`. Names that are not columns are parameters.
        data: A path or a list of them, a dict of arrays, or a pandas, polars or Arrow table.
        start: Values for some or all of the parameters.
        response: The column that a function is fitted to.
        callback: Called as `callback(iteration, objective, parameters)`; return False to stop.
        **options: The command's, such as `sigma="error"`, `bounds={"a": (0, None)}`,
            `loss="huber"`, `by="site"` or `global_=True`. `sigma` may also be the values.

    Raises:
        ValueError: For bad input. A fit that reaches no minimum says so in its `status` instead.
    """
    options["start"] = start
    paths = paths_of(data)
    if not isinstance(model, str):
        if paths:
            raise ValueError("a function needs its data in memory; a formula can read a file")
        return _fit_function(model, data, response, options, callback)
    if paths and is_given(options.get("sigma")):
        raise ValueError("with a file, sigma must be the name of a column")
    columns = [] if paths else columns_of(data, model, options.get("sigma"), options.get("by"))
    return _fit_formula(model, columns, paths, options, callback, "exact")


def _fit_formula(
    formula: str,
    columns: list[Column],
    paths: list[str],
    options: dict[str, Any],
    callback: Callback | None,
    derivatives: str,
) -> FitResult:
    words = words_of(options)
    texts = _core.fit(formula, columns, paths, words, callback)
    return FitResult(
        texts, derivatives, lambda: _core.fit(formula, columns, paths, words + FIGURE, None)
    )


def split_arguments(
    function: Callable[..., Any], columns: Sequence[str]
) -> tuple[list[str], list[str], Callable[..., Any]]:
    """The function's predictors, its parameters, and a way to call it with a list of each."""
    signature = inspect.signature(function).parameters.values()
    names = [p.name for p in signature if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    predictors = [name for name in names if name in columns]
    parameters = [name for name in names if name not in columns]
    if not predictors or not parameters:
        raise ValueError(
            f"the arguments {names} must include one of {list(columns)} and a parameter"
        )

    def call(data: Sequence[Any], values: Sequence[Any]) -> Any:
        given = dict(zip(predictors + parameters, [*data, *values], strict=True))
        return function(*(given[name] for name in names))

    return predictors, parameters, call


def _fit_function(
    function: Callable[..., Any],
    data: Any,
    response: str,
    options: dict[str, Any],
    callback: Callback | None,
) -> FitResult:
    available = column_names(data)
    predictors, names, call = split_arguments(function, [n for n in available if n != response])
    sigma = options.get("sigma")
    for name in (response, sigma, options.get("by")):
        if isinstance(name, str) and name and name not in available:
            raise ValueError(f"'{name}' is not a column; the data has {available}")
    columns = columns_of(data, quoted([*predictors, response]), sigma, options.get("by"))
    if is_given(sigma):
        options["sigma"] = GIVEN_SIGMA
    arrays = _arrays_of(columns, predictors)

    traced = trace_model(call, arrays, names)
    given = {**(options["start"] or {}), **(options.get("fix") or {})}
    start = [floats(given.get(name, 1), "start").item() for name in names]
    if traced and traced.matches(start):
        # Dates reach the core as dates, so that the model keeps their origin.
        used = [column for column in columns if column.is_read]
        used += [Column(name, values) for name, values in traced.captured.items()]
        result = _fit_formula(
            f"`{response}` ~ {traced.expression}", used, [], options, callback, "traced"
        )
        if _ends_match(traced, result):
            if traced.captured:
                del result._texts["model"]
            return result
    others = [response, options["sigma"]] if options.get("sigma") else [response]
    arrays = _arrays_of(columns, predictors + others)
    return _fit_untraced(
        lambda x: call([arrays[name] for name in predictors], x),
        names,
        start,
        arrays,
        response,
        options,
        callback,
    )


def _arrays_of(columns: list[Column], names: list[str]) -> dict[str, Array]:
    table = {column.name: column for column in columns}
    arrays = {name: table[name].floats() for name in names}
    lengths = {name: values.size for name, values in arrays.items()}
    if len(set(lengths.values())) > 1:
        raise ValueError(f"the columns differ in length: {lengths}")
    return arrays


def _ends_match(traced: TracedModel, result: FitResult) -> bool:
    ends = [group["parameters"] for group in getattr(result, "groups", [])] or [result.parameters]
    return traced.matches(
        *([end[name] for name in traced.names] for end in ends if None not in end.values())
    )


def _fit_untraced(
    curve: Callable[[Array], Any],
    names: list[str],
    start: list[float],
    arrays: dict[str, Array],
    response: str,
    options: dict[str, Any],
    callback: Callback | None,
) -> FitResult:
    for key in ("fix", "by", "shared", "loss", "l1", "l2", "profile"):
        if options.pop(key, None):
            raise ValueError(
                f"{key} needs a formula or a function that can be traced, and this one cannot"
            )
    bounds, given = options.pop("bounds", None) or {}, options.pop("start") or {}
    if unknown := (set(bounds) | set(given)) - set(names):
        raise ValueError(f"{sorted(unknown)} are not among the parameters {names}")
    sides = [bounds.get(name, (None, None)) for name in names]
    lower = [-math.inf if low is None else floats(low, "bounds").item() for low, _ in sides]
    upper = [math.inf if high is None else floats(high, "bounds").item() for _, high in sides]
    start = [
        value if name in given else min(max(value, low), high)
        for name, value, low, high in zip(names, start, lower, upper, strict=True)
    ]

    complete = ~np.any([np.isnan(values) for values in arrays.values()], axis=0)
    sigma = options.pop("sigma", None)
    absolute = is_on(options.pop("absolute_sigma", None), "absolute_sigma")
    if sigma and not (arrays[sigma][complete] > 0).all():
        raise ValueError("sigma must be greater than 0")
    weighting = _core.Weighting(arrays[sigma][complete] if sigma else np.empty(0), "linear", 1)
    y = arrays[response]
    residuals = quietly(
        lambda x: (floats_in_shape(curve(x), y.shape, "the function's result") - y)[complete]
    )
    texts = _core.least_squares(
        residuals, None, weighting, start, lower, upper, words_of(options), callback
    )

    end = json.loads(texts["json"])
    linear = _core.linearise(residuals, None, weighting, end["parameters"], lower, upper, absolute)
    at_bound = [name for index, name in enumerate(names) if f"x[{index}]" in end["at_bound"]]
    undetermined = [name for name, flag in zip(names, linear["undetermined"], strict=True) if flag]
    variances = linear["covariance"][:: len(names) + 1]
    for index, name in enumerate(names):
        texts["report"] = texts["report"].replace(f"x[{index}]", name.ljust(len(f"x[{index}]")))
    return FitResult(
        texts,
        "finite differences",
        parameters=dict(zip(names, end["parameters"], strict=True)),
        stderr={
            name: math.sqrt(variance)
            if end["status"] == "converged"
            and variance >= 0
            and name not in at_bound + undetermined
            else None
            for name, variance in zip(names, variances, strict=True)
        },
        at_bound=at_bound,
        undetermined=undetermined,
        rss=linear["rss"],
        rows_used=int(complete.sum()),
        rows_skipped=int((~complete).sum()),
    )
