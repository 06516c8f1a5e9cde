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
