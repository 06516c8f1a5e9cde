"""Indexed parameters, errors in x, and sparse residuals."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, sparse

import talweg

N = 600
WAVE = np.sin(np.arange(N) / 9)
BAND = sparse.vstack([sparse.eye(N), sparse.diags([1.0, 1.0], [0, 1], shape=(N - 1, N))])


def smoothing(x):
    return np.concatenate([np.sinh(x) - WAVE, 3 * np.diff(x)])


def opaque(x):
    return smoothing(np.array([float(value) for value in x]))


def jacobian(x):
    bends = sparse.diags([-3.0, 3.0], [0, 1], shape=(N - 1, N))
    return sparse.vstack([sparse.diags(np.cosh(x)), bends])


@pytest.mark.parametrize(
    ("function", "arguments", "derivatives"),
    [
        (smoothing, {"jac_sparsity": BAND}, "traced"),
        (opaque, {"jac_sparsity": BAND.toarray()}, "finite differences"),
        (opaque, {"jac": jacobian}, "supplied"),
    ],
)
@pytest.mark.parametrize("more", [{}, {"bounds": (-0.5, 0.7)}, {"loss": "soft_l1", "f_scale": 0.1}])
def test_sparse_residuals_reach_scipys_minimum(function, arguments, derivatives, more):
    ours = talweg.least_squares(function, np.zeros(N), **arguments, **more)
    theirs = optimize.least_squares(smoothing, np.zeros(N), jacobian, ftol=1e-14, **more)
    assert ours.success and ours.derivatives == derivatives
    assert ours.cost == pytest.approx(theirs.cost, rel=1e-7)
    assert ours.nfev < N
    assert abs(ours.jac - jacobian(ours.x)).max() < 1e-7


@pytest.mark.parametrize(
    "residuals", [lambda x: np.exp(1e6 * x) - 2 - WAVE, lambda x: x - 1e8 * (2 + WAVE)]
)
def test_a_right_pattern_is_kept_where_differences_are_poor(residuals):
    result = talweg.least_squares(
        lambda x: residuals(np.array([float(value) for value in x])),
        np.zeros(N),
        jac_sparsity=sparse.eye(N),
    )
    assert result.cost < 1e-10


def test_a_wrong_pattern_is_refused():
    with pytest.raises(ValueError, match="jac_sparsity leaves out"):
        talweg.least_squares(smoothing, np.zeros(N), jac_sparsity=sparse.eye(2 * N - 1, N))
    with pytest.raises(ValueError, match=r"must have \(1199, 600\)"):
        talweg.least_squares(smoothing, np.zeros(N), jac_sparsity=sparse.eye(N))


def test_a_dense_problem_that_cannot_fit_is_refused():
    with pytest.raises(ValueError, match="of memory"):
        talweg.least_squares(lambda x: x - 1, np.zeros(200_000))


@pytest.mark.parametrize(
    "labels",
    [["a", "b"], [1, 2], [True, False], pd.to_datetime(["2024-03-01", "2024-03-02"])],
)
def test_any_column_of_labels_is_an_index(labels):
    frame = pd.DataFrame(
        {"g": np.repeat(labels, 3), "x": [1.0, 2, 3] * 2, "y": [2, 4, 6.1, 3, 6, 9]}
    )
    result = talweg.fit("y ~ slope[g]*x", frame)
    groups = talweg.fit("y ~ slope*x", frame, by="g").groups
    assert result.parameters == pytest.approx(
        {f"slope[{group['group']}]": group["parameters"]["slope"] for group in groups}
    )
    assert result.predict(frame[::-1]).predicted == pytest.approx(result.fitted[::-1])


def test_a_start_may_be_a_result_a_model_or_a_file(tmp_path):
    job = "signal ~ a[well]*exp(-k[dye]*t)", "examples/plate.csv"
    first = talweg.fit(*job)
    first.save(tmp_path / "first.json")
    for start in (first, first.model, tmp_path / "first.json"):
        assert talweg.fit(*job, start).iterations == 0


def test_groups_may_have_several_columns():
    frame = pd.read_csv("examples/plate.csv")
    result = talweg.fit("signal ~ a*exp(-k*t)", frame, by=["well", "dye"])
    assert [group["group"] for group in result.groups[:2]] == ["A1,red", "A1,green"]
    assert result.predict(frame).predicted == pytest.approx(result.fitted)


def test_errors_in_x_may_be_values_and_suit_a_traced_function():
    frame = pd.read_csv("examples/calibration.csv")
    named = talweg.fit(
        "reading ~ a + b*reference", frame, sigma="reading_error", sigma_x="reference_error"
    )
    given = talweg.fit(
        lambda reference, a, b: a + b * reference,
        frame,
        response="reading",
        sigma=frame.reading_error,
        sigma_x=frame.reference_error,
    )
    assert given.parameters == pytest.approx(named.parameters)
    assert named.fitted == pytest.approx(named["a"] + named["b"] * frame.reference)
