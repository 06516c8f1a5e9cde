import numpy as np
import pandas as pd
import pytest

import talweg

RNG = np.random.default_rng(0)
X = np.linspace(1, 5, 30)
TABLE = pd.DataFrame(
    {
        "x": X,
        "y": 1 + 2 * X**2 + 0.1 * RNG.normal(size=30),
        "z": 3 * X + RNG.normal(size=30),
        "site": ["north", "south"] * 15,
    }
)


def test_columns_are_found_under_every_notation():
    plain = talweg.fit("y ~ a + b*x^2", TABLE[TABLE.site == "north"], sigma=X[::2] + 1)
    for model in ("y ~ a + b·x²", "$2 ~ a + b*$1^2"):
        found = talweg.fit(model, TABLE, where='site == "north"', sigma="1 + `x`")
        assert found.stderr == pytest.approx(plain.stderr)


def test_a_function_takes_a_condition_and_an_expression():
    options = {"where": "x > 2", "sigma": "sqrt(x)"}
    opaque = talweg.fit(lambda x, a, b: a + float(b) * x**2, TABLE, **options)
    assert opaque.parameters == pytest.approx(
        talweg.fit("y ~ a + b*x^2", TABLE, **options).parameters
    )
    assert np.isnan(opaque.residuals[X <= 2]).all()


def test_several_responses_and_derived_quantities(tmp_path):
    found = talweg.fit("y ~ a + b*x^2; z ~ c*x; ratio = c/b", TABLE)
    assert found["ratio"] == found.derived["ratio"] == pytest.approx(found["c"] / found["b"])
    assert found.stderr["ratio"] > 0
    assert found.residuals_by_response["z"] == pytest.approx(TABLE.z - found["c"] * X)
    found.save(tmp_path / "model.json")
    predicted = talweg.load(tmp_path / "model.json").predict([2.0]).responses["z"].predicted
    assert predicted == pytest.approx([2 * found["c"]])


def test_a_density_is_predicted_at_its_response():
    found = talweg.fit("x ~ density(1 + b*x, 0, 6)", TABLE)
    expected = (1 + 2 * found["b"]) / (6 + 18 * found["b"])
    assert found.predict({"x": [2.0]}).predicted == pytest.approx([expected])


def test_many_series_have_derived_quantities():
    model = "m = b*x; y ~ m; half = b/2"
    many = talweg.fit_many(model, X, np.array([TABLE.z, 2 * TABLE.z]))
    assert many["half"] == pytest.approx(many["b"] / 2)
    assert many.stderr["half"] == pytest.approx(many.stderr["b"] / 2)
    with pytest.raises(ValueError, match="another distribution"):
        talweg.fit_many("y ~ normal(b*x, s)", X, np.array([TABLE.z]))


def test_a_response_of_few_rows_keeps_its_own_degrees_of_freedom():
    few = TABLE.assign(z=TABLE.z.where(TABLE.index % 7 == 0))
    alone = talweg.fit("z ~ p + q*x; end = p + 5*q", few, profile=True)
    for model in ("z ~ p + q*x; y ~ a + b*x^2", "z ~ normal(p + q*x, s); y ~ a + b*x^2"):
        both = talweg.fit(model + "; end = p + 5*q", few, profile=True)
        for name in ("q", "end"):
            assert both.intervals[name] == pytest.approx(alone.intervals[name], rel=1e-5)
            assert both.profile_intervals[name] == pytest.approx(alone.intervals[name], rel=1e-3)
        band, expected = both.predict([2.0]).responses["z"], alone.predict([2.0])
        assert band.prediction_high == pytest.approx(expected.prediction_high, rel=1e-5)


def test_a_loose_earlier_measurement_leaves_the_intervals_as_they_were():
    plain = talweg.fit("z ~ p + q*x", TABLE[:5])
    loose = talweg.fit("z ~ p + q*x; q ~ normal(3, 1e6)", TABLE[:5])
    assert loose.intervals["q"] == pytest.approx(plain.intervals["q"], rel=1e-5)


def test_errors_at_a_kink_in_each_row_are_those_of_the_theory():
    rng = np.random.default_rng(3)
    x = np.linspace(0, 2, 4000)
    data = {"x": x, "y": np.exp(0.5 * x) + rng.laplace(0, 0.3, x.size)}
    found = talweg.fit("y ~ loglik(-abs(y - exp(b*x))/s - log(2*s))", data)
    expected = 0.3 / np.linalg.norm(x * np.exp(0.5 * x))
    assert found.stderr["b"] == pytest.approx(expected, rel=0.1)


def test_only_series_with_proportions_get_errors_from_their_scatter():
    outcomes = (np.sin(7 * X) + X - 3 > 0) * 1.0
    alone = talweg.fit("y ~ sigmoid(a + b*x)", {"x": X, "y": outcomes}, loss="logistic")
    both = {"x": np.r_[X, X], "y": np.r_[outcomes, X / 6], "g": [0] * 30 + [1] * 30}
    first = talweg.fit("y ~ sigmoid(a + b*x)", both, loss="logistic", by="g").groups[0]
    assert first["stderr"] == pytest.approx(alone.stderr)
    assert first["aic"] == pytest.approx(alone.aic)


def test_what_is_made_of_a_parameter_on_its_bound_has_no_error():
    found = talweg.fit("z ~ p + q*x; twice = 2*q", TABLE, bounds={"q": (0, 1)})
    assert found.stderr["twice"] is None


def test_an_implicit_curve_does_not_collapse():
    rng = np.random.default_rng(1)
    angle = rng.uniform(0, 2 * np.pi, 60)
    noise = rng.normal(0, 0.05, (2, 60))
    ring = {"x": 3 + 4 * np.cos(angle) + noise[0], "y": 2 * np.sin(angle) - 1 + noise[1]}
    found = talweg.fit("1 ~ ((x - u)/a)^2 + ((y - v)/b)^2", ring)
    assert found.success
    assert [found[name] for name in "uvab"] == pytest.approx([3, -1, 4, 2], abs=0.05)
    assert talweg.fit("0 ~ a*x + b*y + c", ring).reason == "collapse"
    assert talweg.fit("0 ~ y - a*x - b", ring).success


def test_joined_files_tell_apart_names_that_differ_in_case(tmp_path):
    (tmp_path / "a.csv").write_text("t,v\n1,2.1\n2,3.9\n3,6\n")
    (tmp_path / "b.csv").write_text("T,V\n1,10\n2,21\n3,29\n")
    found = talweg.fit("v ~ a*t; V ~ b*t", [tmp_path / "a.csv", tmp_path / "b.csv"])
    assert [found["a"], found["b"]] == pytest.approx([27.9 / 14, 139 / 14])
    assert any("a.csv has no V" in note.replace("'", "") for note in found.notes)


def test_dates_in_a_condition_count_from_one_day():
    begun = pd.date_range("2024-01-01", periods=30)
    table = TABLE.assign(begun=begun, due=pd.Timestamp("2024-01-11"))
    assert talweg.fit("z ~ q*x", table, where="begun <= due").rows_used == 11


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("z ~ q*x", {"where": "x > 2024-01-04"}, "a date goes in double quotes"),
        ("z ~ q*x", {"where": 'site = "north"'}, "written with '=='"),
        ("z ~ q*x", {"where": 'site in ("north", "south")'}, "write the cases out"),
        ("z ~ q*sin⁻¹(x)", {}, r"write z ~ q\*arcsin\(x\)"),
        ("x ~ exponential(m)", {}, r"weibull\(1, mean\)"),
        ('f(site) = site == "north"; z ~ q*f(x)', {}, "an argument or a definition"),
        ("floor(x) ~ binomial(x + 0.5, p)", {}, "the trials must be a whole number"),
        ("x/6 ~ sigmoid(b*z); b ~ normal(0, 1)", {"loss": "logistic"}, "no likelihood to add"),
    ],
)
def test_slips_are_refused_with_their_cause(model, options, message):
    with pytest.raises(ValueError, match=message):
        talweg.fit(model, TABLE, **options)
