"""What a result makes from its data when asked, and what it keeps when pickled."""

import gc
import pickle
import weakref

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot

import talweg

matplotlib.use("agg")
X = np.arange(5.0)
Y = np.array([1, 3, 2.5, 3.5, 5.25])  # Its line is 1.25 + 0.9x.
FORMULA = "y ~ a + b*x"
MODELS = [FORMULA, lambda x, a, b: a + b * x, lambda x, a, b: float(a) + b * x]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


@pytest.mark.parametrize("model", MODELS)
def test_the_covariance_is_a_matrix_in_the_order_of_the_parameters(model):
    result = talweg.fit(model, {"x": X, "y": Y})
    assert result.covariance == pytest.approx(np.polyfit(X, Y, 1, cov=True)[1][::-1, ::-1])
    assert result.reason == "minimum"
    assert result.policy
    held = talweg.fit(model, {"x": X, "y": Y}, fix={"a": 1})
    is_free = np.array([name == "b" for name in held.parameters])
    expected = np.where(np.outer(is_free, is_free), held.stderr["b"] ** 2, np.nan)
    assert held.covariance == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("model", MODELS)
def test_residuals_are_in_the_order_of_the_rows(model):
    x, y = np.array([*X, np.nan]), np.array([*Y, 9])
    result = talweg.fit(model, {"x": x, "y": y}, sigma=2.0)
    assert result.fitted == pytest.approx(1.25 + 0.9 * x, nan_ok=True)
    assert result.residuals == pytest.approx(y - result.fitted, nan_ok=True)
    mixed = {"x": np.repeat(X, 2), "y": np.outer(Y, [1, 2]).ravel(), "g": list("ba") * 5}
    expected = np.outer(1.25 + 0.9 * X, [1, 2]).ravel()
    assert talweg.fit(model, mixed, by="g").fitted == pytest.approx(expected)


@pytest.mark.parametrize("model", MODELS)
def test_data_that_have_changed_are_refused(model):
    y = Y.copy()
    result = talweg.fit(model, {"x": X, "y": y})
    y[2] += 1
    for ask in (lambda: result.residuals, result.plot):
        with pytest.raises(ValueError, match="changed"):
            ask()


@pytest.mark.parametrize("model", MODELS)
def test_plots_hold_the_data(model, tmp_path):
    figure = talweg.fit(model, {"x": X, "y": Y}).plot(tmp_path / "fit.png")
    assert list(figure.axes[0].lines[0].get_ydata()) == list(Y)
    assert (tmp_path / "fit.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("model", MODELS)
def test_a_plot_of_a_fit_takes_no_step(model):
    steps = []
    options = {"rate": 0.1, "steps": 20, "callback": lambda step, *_: steps.append(step)}
    result = talweg.fit(model, {"x": X, "y": Y}, **options)
    taken = len(steps)
    assert result.plot().axes
    assert len(steps) == taken > 0


def test_a_plot_calls_the_function_only_at_the_answer():
    points = []

    def line(x, a, b):
        points.append([float(a), float(b)])
        return a + b * x

    result = talweg.fit(line, {"x": X, "y": Y}, start={"a": 50, "b": 50})
    points.clear()
    result.plot()
    # The band needs differences around the answer.
    assert np.abs(np.array(points) - result.x).max() < 0.1


@pytest.mark.parametrize(
    ("function", "start"), [("x^2 + y^2", None), (lambda v: float(v @ v), [1, 2])]
)
def test_a_plot_of_a_minimum_takes_no_step(function, start):
    steps = []
    result = talweg.minimize(
        function, start, rate=[0.1, 0.3], callback=lambda step, *_: steps.append(step)
    )
    taken = len(steps)
    assert len(result.plot().axes) == 2
    assert len(steps) == taken > 0


def test_the_history_must_be_asked_for():
    assert talweg.minimize("x^2", rate=0.1, steps=3, history=True).history.count("\n") == 5
    with pytest.raises(ValueError, match="give history=True"):
        _ = talweg.minimize("x^2", rate=0.1, steps=3).history


def test_results_pickle_save_and_show(tmp_path):
    result = pickle.loads(pickle.dumps(talweg.fit("y ~ a + b*`<x>`", {"<x>": X, "y": Y})))
    result.save(tmp_path / "m.json")
    assert talweg.load(tmp_path / "m.json").predict([10]).predicted == pytest.approx([10.25])
    assert "0.20 to 1.60" in repr(result)
    assert "<td>0.9</td>" in result._repr_html_()


@pytest.mark.parametrize("model", MODELS)
def test_a_pickle_keeps_only_what_has_been_made_from_the_data(model):
    result = talweg.fit(model, {"x": X, "y": Y}, history=True)
    early = pickle.loads(pickle.dumps(result))
    assert (early.history, repr(early)) == (result.history, repr(result))
    for ask in (lambda: early.residuals, early.plot):
        with pytest.raises(ValueError, match="before pickling"):
            ask()
    residuals, figure = result.residuals, result.plot()
    late = pickle.loads(pickle.dumps(result))
    assert list(late.residuals) == list(residuals)
    assert len(late.plot().axes) == len(figure.axes)


def test_only_a_formula_of_the_columns_predicts():
    for model in (MODELS[2], lambda x, a, b: a * X**2 + b * x):
        with pytest.raises(ValueError, match="call your function instead"):
            talweg.fit(model, {"x": X, "y": Y}).predict([1])


def test_a_result_that_its_function_refers_to_is_collected():
    class Owner:
        def line(self, x, a, b):
            return float(a) + b * x

    owner = Owner()
    owner.result = talweg.fit(owner.line, {"x": X, "y": Y})
    watch = weakref.ref(owner)
    del owner
    gc.collect()
    assert watch() is None
