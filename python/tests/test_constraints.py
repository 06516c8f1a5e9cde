import numpy as np
import pytest
from scipy import optimize, sparse

import talweg

TARGET = np.array([2.0, 1.0, -1.0])


def distance(x):
    return np.sum((x - TARGET) ** 2)


def opaque(function):
    return lambda x: function(np.asarray(x, float))


def squares(x):
    return x @ x


# Each says that x lies in the unit ball, and on the plane sum(x) = 1.
FORMS = {
    "text": ["x[0]^2 + x[1]^2 + x[2]^2 <= 1", "sum(i = 0:2, x[i]) == 1"],
    "dicts": (
        {"type": "ineq", "fun": lambda x, r: r - squares(x), "args": (1,)},
        {"type": "eq", "fun": lambda x: x.sum() - 1, "jac": np.ones_like},
    ),
    "opaque dicts": [
        {"type": "ineq", "fun": opaque(lambda x: 1 - squares(x))},
        {"type": "eq", "fun": opaque(lambda x: x.sum() - 1)},
    ],
    "objects": [
        optimize.NonlinearConstraint(squares, -np.inf, 1),
        optimize.LinearConstraint(sparse.csr_array(np.ones((1, 3))), 1, 1),
    ],
    "one vector": optimize.NonlinearConstraint(lambda x: [squares(x), x.sum()], [0, 1], [1, 1]),
}


@pytest.mark.parametrize("objective", [distance, opaque(distance)], ids=["traced", "opaque"])
@pytest.mark.parametrize("constraints", FORMS.values(), ids=FORMS)
def test_each_form_of_constraint_gives_the_same_minimum(objective, constraints):
    result = talweg.minimize(objective, np.zeros(3), constraints=constraints)
    in_plane = TARGET - TARGET.mean()
    assert result.success
    assert result.x == pytest.approx(1 / 3 + (2 / 3) ** 0.5 * in_plane / np.linalg.norm(in_plane))
    assert [constraint["active"] for constraint in result.constraints] == [True, True]


def test_scipy_passes_its_constraints_on():
    on_line = {"type": "eq", "fun": lambda x: x[0] + x[1] - 1}
    ours = optimize.minimize(
        optimize.rosen, [0, 0], method=talweg.scipy_method, constraints=on_line
    )
    theirs = optimize.minimize(optimize.rosen, [0, 0], constraints=on_line, tol=1e-14)
    assert ours.x == pytest.approx(theirs.x, rel=1e-6)


def test_a_matrix_takes_a_formula_s_variables_in_the_order_of_the_start():
    first = optimize.LinearConstraint([1, 0], ub=0)
    result = talweg.minimize("(b - 1)^2 + (a - 1)^2", {"a": 1, "b": 1}, constraints=first)
    assert result.parameters == pytest.approx({"a": 0, "b": 1})
    result = talweg.minimize("(x[1] - 1)^2 + (x[0] - 1)^2", {"x": 1}, constraints=first)
    assert result.parameters == pytest.approx({"x[0]": 0, "x[1]": 1})
    for start in (None, {"a": 1}):
        with pytest.raises(ValueError, match="in the order of start"):
            talweg.minimize("(b - 1)^2 + (a - 1)^2", start, constraints=first)


def test_an_opaque_function_is_not_converged_partway_along_a_kink():
    returns = np.random.default_rng(4).normal(5e-4, 0.01, (100, 5))
    shortfall = opaque(lambda w: -np.sort(returns @ w)[:5].mean())
    whole = optimize.LinearConstraint(np.ones(5), 1, 1)
    result = talweg.minimize(shortfall, np.full(5, 0.2), bounds=(0, 1), constraints=whole)
    least = 0.00892501  # As a linear program.
    assert not result.success or result.fun == pytest.approx(least, rel=1e-5)


def test_a_maximum_has_the_function_s_own_sign():
    result = talweg.maximize(lambda x: 5 - distance(x), np.zeros(3), constraints="x[0] <= 1")
    assert (result.fun, result.constraints[0]["multiplier"]) == pytest.approx((4, 2))
    assert result.jac == pytest.approx([2, 0, 0], abs=1e-7)


def test_constraints_in_conflict_are_no_success():
    result = talweg.minimize(distance, np.zeros(3), constraints=[*FORMS["objects"], "x[0] >= 2"])
    assert (result.status, result.success) == ("infeasible", False)


def test_solve_lists_the_roots():
    result = talweg.solve(["x^2 + y^2 = 25", "x - y = 1"], global_=True)
    assert sorted(root["parameters"]["x"] for root in result.minima) == pytest.approx([-3, 4])


@pytest.mark.parametrize("model", ["y ~ a + b*x", lambda x, a, b: a + b * x])
@pytest.mark.parametrize("constraint", ["a + b == 1", optimize.LinearConstraint([1, 1], 1, 1)])
def test_a_fit_and_many_fits_keep_to_a_constraint(model, constraint):
    x, y = np.array([0, 1, 2, 3.0]), np.array([0, 1.5, 2, 4])
    slope = (x - 1) @ (y - 1) / np.sum((x - 1) ** 2)
    start = {"a": 1, "b": 1}
    one = talweg.fit(model, {"x": x, "y": y}, start, constraints=constraint)
    many = talweg.fit_many(model, {"x": x}, [y, y], start, constraints=constraint)
    assert (one.parameters["b"], one.degrees_of_freedom) == pytest.approx((slope, 3))
    assert many.parameters["b"] == pytest.approx([slope, slope])


@pytest.mark.parametrize(
    ("constraint", "message"),
    [
        ({"type": "less", "fun": squares}, "'eq' or 'ineq'"),
        (optimize.LinearConstraint([1, 1], 0, 1), "2 columns"),
        (optimize.NonlinearConstraint(squares, 2, 1), "no number lies between"),
        (squares, "a constraint is text"),
        ({"type": "ineq", "fun": lambda x: x[0] <= 1}, "not True or False"),
    ],
)
def test_a_bad_constraint_is_named(constraint, message):
    with pytest.raises((TypeError, ValueError), match=message):
        talweg.minimize(distance, np.zeros(3), constraints=constraint)
