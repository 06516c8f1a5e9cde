"""Every kind of fit, with every loss and option, gives what a plain fit of a formula gives."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pytest
import scipy.special

import talweg

RANDOM = np.random.default_rng(0)
X = np.linspace(0.1, 4, 40)
MEAN = 2.5 * np.exp(-1.3 * X)
NOISY = MEAN + 0.05 * RANDOM.normal(size=X.size)
SPIKED = NOISY + (np.arange(X.size) % 13 == 5)
COUNTS = RANDOM.poisson(20 * MEAN).astype(float)
CLASSES = (RANDOM.random(X.size) < scipy.special.expit(3 - 1.5 * X)).astype(float)
SIGMA = 0.03 + X / 50

DECAY = "y ~ a*exp(-b*x)", lambda x, a, b: a * np.exp(-b * x)
LOGISTIC = "y ~ sigmoid(a - b*x)", lambda x, a, b: scipy.special.expit(a - b * x)
REDUNDANT = "y ~ a*exp(c - b*x)", lambda x, a, b, c: a * np.exp(c - b * x)


@dataclass
class Case:
    y: np.ndarray
    options: dict = field(default_factory=dict)
    model: tuple = DECAY
    start: dict = field(default_factory=lambda: {"a": 2, "b": 1})
    status: str = "converged"


LOSSES = {
    "squared": Case(NOISY),
    **{
        loss: Case(SPIKED, {"loss": loss, "loss_scale": 0.2})
        for loss in ("huber", "cauchy", "soft_l1", "arctan")
    },
    "huber with its own scale": Case(SPIKED, {"loss": "huber"}),
    "poisson": Case(COUNTS, {"loss": "poisson"}, start={"a": 30, "b": 1}),
    "logistic": Case(CLASSES, {"loss": "logistic"}, LOGISTIC),
}
OPTIONS = {
    "fix": {"fix": {"b": 1.25}},
    "bounds": {"bounds": {"b": (0, 1.1)}},
    "sigma": {"sigma": "s"},
    "absolute_sigma": {"sigma": "s", "absolute_sigma": True},
    "profile": {"profile": True},
    "l2": {"l2": 0.001},
    "l1": {"l1": 0.001},
}


def with_options(case, options):
    start = {
        name: value for name, value in case.start.items() if name not in options.get("fix", ())
    }
    if "sigma" in options and "loss_scale" in case.options:
        options = options | {"loss_scale": 3}
    return Case(case.y, case.options | options, case.model, start)


CASES = LOSSES | {
    f"{loss}, {name}": with_options(case, options)
    for loss, case in LOSSES.items()
    for name, options in OPTIONS.items()
    if not ("sigma" in options and loss in ("poisson", "logistic"))
}
CASES |= {
    "gaps": Case(np.where(np.arange(X.size) % 7 == 3, np.nan, NOISY)),
    "undetermined": Case(NOISY, {}, REDUNDANT, {"a": 2, "b": 1, "c": 0.1}),
    "separable": Case(1.0 * (X < 2), {"loss": "logistic"}, LOGISTIC, status="unbounded"),
}


def formula(case):
    return case.model[0], "exact"


def traced(case):
    return case.model[1], "traced"


def untraced(case):
    function = case.model[1]
    if len(case.start | case.options.get("fix", {})) == 3:
        return lambda x, a, b, c: function(x, float(a), b, c), "finite differences"
    return lambda x, a, b: function(x, float(a), b), "finite differences"


def answer_of(fields):
    """What all kinds have in common, from the keys of a result or of one of its groups."""
    free = [name for name in fields["parameters"] if name not in fields["fixed"]]
    covariance = fields["covariance"]
    if isinstance(covariance, dict):
        covariance = np.array([list(row.values()) for row in covariance.values()], float)
    profiles = fields.get("profile_intervals", {})
    return {
        "status": (fields["status"], fields["reason"]),
        "undetermined": set(fields["undetermined"]),
        "estimates": {name: fields["parameters"][name] for name in free},
        "errors": {name: fields["stderr"][name] or np.nan for name in free},
        "covariance": by_pair(free, covariance),
        "profiles": {name: profiles[name] for name in free if profiles.get(name)},
    }


def by_pair(names, matrix):
    return {(a, b): matrix[i, j] for i, a in enumerate(names) for j, b in enumerate(names)}


def fit(form, case, data, **options):
    model, derivatives = form(case)
    result = talweg.fit(model, data, case.start, **case.options, **options)
    assert result.derivatives == derivatives
    return result


def alone(form, case):
    return answer_of(vars(fit(form, case, {"x": X, "y": case.y, "s": SIGMA})))


def by_group(form, case):
    """The case is the second of two groups, whose rows alternate."""
    y = np.column_stack([np.roll(case.y, 1), case.y]).ravel()
    data = {"x": np.repeat(X, 2), "y": y, "s": np.repeat(SIGMA, 2), "g": ["one", "two"] * X.size}
    return answer_of(fit(form, case, data, by="g").groups[1])


def all_shared(form, case):
    """Groups that share every parameter are one fit."""
    data = {"x": X, "y": case.y, "s": SIGMA, "g": np.arange(X.size) % 2}
    return answer_of(vars(fit(form, case, data, by="g", shared=list(case.start))))


def one_shared(form, case):
    """So is a lone group, whichever parameters are called shared."""
    data = {"x": X, "y": case.y, "s": SIGMA, "g": np.zeros(X.size)}
    return answer_of(fit(form, case, data, by="g", shared="a").groups[0])


def many(form, case):
    model, derivatives = form(case)
    series = [np.roll(case.y, 1), case.y]
    fits = talweg.fit_many(model, {"x": X, "s": SIGMA}, series, case.start, **case.options)
    assert fits.derivatives == derivatives
    assert bool(fits.message[1]) != fits.converged[1]
    profiles = {name: ends[1] for name, ends in fits.profile_intervals.items()}
    return {
        "status": (fits.status[1], fits.reason[1]),
        "undetermined": {name for name, flags in fits.undetermined.items() if flags[1]},
        "estimates": {name: values[1] for name, values in fits.parameters.items()},
        "errors": {name: values[1] for name, values in fits.stderr.items()},
        "covariance": by_pair(fits.parameters, fits.covariance[1]),
        "profiles": {name: ends for name, ends in profiles.items() if not np.isnan(ends).all()},
    }


def assert_same_numbers(found, expected):
    close = partial(pytest.approx, rel=2e-4, nan_ok=True)
    for name, value in expected["estimates"].items():
        assert name in expected["undetermined"] or found["estimates"][name] == close(value)
    assert found["errors"] == close(expected["errors"])
    assert found["covariance"] == close(expected["covariance"], rel=4e-4)
    assert found["profiles"].keys() == expected["profiles"].keys()
    for name, ends in expected["profiles"].items():
        assert found["profiles"][name] == close(ends)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
@pytest.mark.parametrize("form", [formula, traced, untraced])
@pytest.mark.parametrize("kind", [alone, by_group, all_shared, one_shared, many])
def test_each_kind_of_fit_gives_the_same_answer(kind, form, case):
    if form is untraced and {"l1", "l2"} & set(case.options):
        with pytest.raises(ValueError, match="intercept, which only a formula shows"):
            kind(form, case)
        return
    found, expected = kind(form, case), alone(formula, case)
    assert expected["status"][0] == case.status
    assert found["status"] == expected["status"]
    assert found["undetermined"] == expected["undetermined"]
    if case.status == "converged":
        assert_same_numbers(found, expected)


def is_scipys(case):
    known = {"loss", "loss_scale", "bounds", "sigma", "absolute_sigma"}
    has_scale = ("loss" in case.options) == ("loss_scale" in case.options)
    return set(case.options) <= known and has_scale and case.model is DECAY


SCIPYS = {name: case for name, case in CASES.items() if is_scipys(case)}


@pytest.mark.parametrize("case", SCIPYS.values(), ids=SCIPYS)
@pytest.mark.parametrize("form", [traced, untraced])
def test_curve_fit_gives_the_same_answer(form, case):
    (function, derivatives), options = form(case), case.options
    popt, pcov, details, _, _ = talweg.curve_fit(
        function,
        X,
        case.y,
        list(case.start.values()),
        SIGMA if "sigma" in options else None,
        options.get("absolute_sigma", False),
        bounds=np.transpose([options.get("bounds", {}).get(n, (-np.inf, np.inf)) for n in "ab"]),
        loss=options.get("loss", "linear"),
        f_scale=options.get("loss_scale", 1),
        nan_policy="omit",
        full_output=True,
    )
    expected = alone(formula, case)
    assert details["derivatives"] == derivatives
    assert popt == pytest.approx(list(expected["estimates"].values()), rel=1e-6)
    # As in SciPy, a parameter on its bound counts as free, which `fit` does not do.
    if "bounds" not in options:
        assert by_pair("ab", pcov) == pytest.approx(expected["covariance"], rel=1e-5)


@pytest.mark.parametrize("form", [formula, traced, untraced])
def test_a_shared_rate_is_a_fit_with_one_height_for_each_group(form):
    second = np.arange(X.size) % 2
    data = {"x": X, "y": NOISY * (1 + second), "g": second}
    shared = fit(form, CASES["squared"], data, by="g", shared="b")
    plain = talweg.fit("y ~ if(g, a1, a0)*exp(-b*x)", data)
    for group, name in zip(shared.groups, ["a0", "a1"], strict=True):
        assert group["parameters"] == pytest.approx({"a": plain[name], "b": plain["b"]})
        assert group["stderr"] == pytest.approx({"a": plain.stderr[name], "b": plain.stderr["b"]})


def test_a_function_gets_whole_columns_or_else_one_group():
    lengths = set()

    def line(x, a, b):
        lengths.add(len(x))
        return a + b * x

    data = {"x": X, "y": CASES["gaps"].y, "g": X < 1.05}
    talweg.fit(line, data)
    assert lengths == {40}
    lengths.clear()
    talweg.fit(line, data | {"y": NOISY}, by="g")
    assert lengths == {10, 30}


def test_many_series_refuse_the_response_as_a_predictor():
    with pytest.raises(ValueError, match="only left of"):
        talweg.fit_many("y ~ a*x + b*log(y)", X, [MEAN, 2 * MEAN])


def test_many_series_ignore_the_start_of_a_fixed_parameter():
    fits = talweg.fit_many(DECAY[0], X, [MEAN], {"a": 2, "b": [1]}, fix={"b": 1.3})
    assert fits["a"] == pytest.approx([2.5])


@pytest.mark.parametrize("convert", [lambda value: value, float], ids=["traced", "untraced"])
def test_a_functions_parameters_keep_the_order_of_its_signature(convert):
    def decay(x, base, height, rate):
        return convert(height) * np.exp(-rate * x) + base

    start = {"base": 0.1, "height": 2, "rate": 1}
    for fix in ({}, {"base": 0}):
        result = talweg.fit(decay, {"x": X, "y": NOISY}, start, fix=fix)
        assert decay(X, *result.x) == pytest.approx(result.fitted)
        assert result.covariance[1, 1] == pytest.approx(result.stderr["height"] ** 2)
    fits = talweg.fit_many(decay, X, [NOISY], start)
    assert list(fits.parameters) == list(start)
    assert fits.covariance[0, 0, 0] == pytest.approx(fits.stderr["base"][0] ** 2)
