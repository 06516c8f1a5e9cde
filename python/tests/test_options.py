"""Options mean the same in Python's types and in NumPy's, and messages name them as keywords."""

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
        ("data.csv", {"sigma": SIGMA}, "must be a column"),
        (DATA, {"by": [1, 1, 2, 2, 2]}, "name of one column"),
    ],
)
def test_values_that_fit_no_column_are_refused(data, options, cause):
    with pytest.raises(ValueError, match=cause):
        talweg.fit(MODELS[0], data, **options)


def test_methods_and_rates_are_one_or_a_list():
    def runs(**options):
        result = talweg.fit(MODELS[0], DATA, steps=3, **options)
        return [(run["method"], run.get("rate")) for run in result.runs or [vars(result)]]

    assert runs(method="adam", rate=0.1) == runs(method=["adam"], rate=[0.1]) == [("adam", 0.1)]
    assert runs(method=("gd", "lm"), rate=np.array([0.01, 0.1])) == [
        ("gd", 0.01),
        ("gd", 0.1),
        ("lm", None),
    ]
    assert len(runs(rate="scan")) > 10
    assert runs(momentum=0.5, rate=0.1, schedule="cosine", batch=2) == [("momentum", 0.1)]


@pytest.mark.parametrize("shared", ["sigma", ["sigma"], {"sigma"}, np.array(["sigma"])])
def test_shared_is_a_name_or_a_list(shared):
    result = talweg.fit(MODELS[0], DATA | {"g": list("aabbb")}, by="g", shared=shared)
    assert list(result.parameters) == ["sigma"]


@pytest.mark.parametrize("memory", ["256M", 2**28, 2.5e8])
def test_options_for_files(memory, tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("día;y\n01/02/2024;1,000\n02/02/2024;1,500\n03/02/2024;2,000\n", "latin-1")
    options = {"encoding": "latin1", "decimal": "comma", "date_order": "dmy"}
    result = talweg.fit("y ~ a + b*día", path, memory=memory, threads=1, quiet=True, **options)
    assert result.x == pytest.approx([1, 0.5])
    assert result.fitted == pytest.approx([1, 1.5, 2])
    assert result.predict(path, **options).predicted == pytest.approx([1, 1.5, 2])


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"plot": "fit.png"}, TypeError, "no option plot; see the methods"),
        ({"start": [1, 2]}, TypeError, "start needs a dict"),
        ({"fix": {"a": None}}, TypeError, "fix needs a number, not None"),
        ({"rate": "fast"}, TypeError, "rate needs a number, not 'fast'"),
        ({"l2": True}, TypeError, "l2 needs a number, not True"),
        ({"l1": np.ones(2)}, TypeError, "l1 needs a number"),
        ({"loss": len}, TypeError, "loss needs a name"),
        ({"callback": 1}, TypeError, "callback needs a function"),
        ({"start": {"a": np.nan}}, ValueError, "start needs a number, not NaN"),
        ({"bounds": {"a": 1}}, ValueError, r"bounds needs a pair \(low, high\)"),
        ({"steps": 1.5}, ValueError, "steps needs a whole number from 0"),
        ({"seed": -1}, ValueError, "seed needs a whole number from 0"),
        ({"threads": 0}, ValueError, "threads needs a whole number from 1"),
        ({"memory": "much"}, ValueError, "a size such as 256M"),
        ({"decimal": ";"}, ValueError, 'decimal must be "point" or "comma"'),
        ({"date_order": "ydm"}, ValueError, "date_order must be"),
        ({"method": "powel"}, ValueError, "there is no method 'powel'"),
        ({"rate": -1}, ValueError, "^rate= must be a positive number"),
        ({"start": {"z": 1}}, ValueError, "^start="),
        ({"global_": True, "rate": [1, 2]}, ValueError, "^global_=True cannot be combined"),
    ],
)
@pytest.mark.parametrize("model", MODELS)
def test_a_bad_option_is_named_as_a_keyword(model, options, error, cause):
    with pytest.raises(error, match=cause):
        talweg.fit(model, DATA, **options)


def test_advice_names_keywords():
    with pytest.raises(ValueError, match=r'^method="lm" is for fits'):
        talweg.minimize("x^2", method="lm")
    for model in MODELS:
        result = talweg.fit(model, DATA, rate=1e-3, steps=2)
        assert result.reason == "out_of_steps"
        assert "rate=" in result.message
        assert "--" not in repr(result)
    assert 'method="gd"' in talweg.minimize("x^2", rate="scan").notes[0]
