"""Options mean the same in Python's types and in NumPy's."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import talweg

X = np.arange(5.0)
Y = np.array([1, 3, 2.5, 3.5, 5.25])
SIGMA = np.array([0.1, 0.4, 0.2, 0.3, 0.1])
DATA = {"x": X, "y": Y, "s": SIGMA}
SWITCHES = [0, 1, np.False_, np.True_, np.int8(0), np.array(False), np.array(True)]


def line(x, a, sigma):
    return a + sigma * x


def opaque_line(x, a, sigma):
    return float(a) + sigma * x


MODELS = ["y ~ a + sigma*x", line, opaque_line]


def weighted_line(absolute):
    values, covariance = np.polyfit(X, Y, 1, w=1 / SIGMA, cov="unscaled" if absolute else True)
    return pytest.approx([*values[::-1], *np.sqrt(np.diag(covariance))[::-1]], rel=1e-4)


@pytest.mark.parametrize("switch", SWITCHES)
def test_a_switch_is_its_truth_value(switch):
    for model in MODELS:
        result = talweg.fit(model, DATA, sigma="s", absolute_sigma=switch)
        assert [*result.x, *result.stderr.values()] == weighted_line(switch)
    for function in MODELS[1:]:
        popt, pcov = talweg.curve_fit(function, X, Y, sigma=SIGMA, absolute_sigma=switch)
        assert [*popt, *np.sqrt(np.diag(pcov))] == weighted_line(switch)
    assert bool(talweg.minimize("cos(x) + x^2/50", global_=switch).minima) == bool(switch)


def test_a_switch_is_not_a_word():
    with pytest.raises(ValueError, match="profile must be True or False, not 'no'"):
        talweg.fit(MODELS[0], DATA, profile="no")


@pytest.mark.parametrize("model", MODELS)
def test_numpys_scalars_are_numbers(model):
    result = talweg.fit(
        model,
        DATA,
        start={"a": np.array(1.0), "sigma": Decimal("0.25")},
        bounds={"sigma": (np.uint8(0), np.timedelta64(12, "h"))},
        steps=np.array(50),
        seed=np.int64(0),
        profile=0,
        l2=np.False_,
    )
    assert result.x == pytest.approx([2.05, 0.5])
    assert (result.derivatives == "finite differences") == (model is opaque_line)


def test_a_date_is_no_starting_value():
    with pytest.raises(ValueError, match="start holds dates"):
        talweg.fit(MODELS[0], DATA, start={"a": np.datetime64("2024-01-01", "ns")})


@pytest.mark.parametrize("sigma", [SIGMA, list(SIGMA), SIGMA[:, None], pd.Series(SIGMA)])
def test_sigma_may_be_given_as_values(sigma):
    for model in MODELS:
        result = talweg.fit(model, {"x": X, "y": Y}, sigma=sigma)
        assert [*result.x, *result.stderr.values()] == weighted_line(absolute=False)
    for model in MODELS[:2]:
        fits = talweg.fit_many(model, X, [Y], sigma=sigma)
        found = np.ravel([*fits.parameters.values(), *fits.stderr.values()])
        assert found == weighted_line(absolute=False)


def test_one_sigma_stands_for_all_rows():
    result = talweg.fit("y ~ a", DATA, sigma=0.5, absolute_sigma=True)
    assert result.stderr["a"] == pytest.approx(0.5 / np.sqrt(5))


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (DATA, {"sigma": SIGMA[:4]}, r"sigma has the shape \(4,\)"),
        (DATA, {"sigma": np.diag(SIGMA)}, r"sigma has the shape \(5, 5\)"),
        (DATA | {2: SIGMA}, {"sigma": 2}, "a value or a column"),
        ("data.csv", {"sigma": SIGMA}, "name of a column"),
        (DATA, {"by": [1, 1, 2, 2, 2]}, "name of one column"),
    ],
)
def test_values_that_fit_no_column_are_refused(data, options, cause):
    with pytest.raises(ValueError, match=cause):
        talweg.fit(MODELS[0], data, **options)
