"""Constraints in text and in SciPy's forms, as the core takes them."""

import math
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from talweg import _core
from talweg._autodiff import Untraceable
from talweg._data import Array, floats
from talweg._function import UserFunction
from talweg._sparsity import SparseRows
from talweg._variables import Variables


class Called(NamedTuple):
    """As ConstraintFunction in talweg/detail/callable.hpp.

    `linearise` gives the values and the arrays of the Jacobian's compressed rows.
    """

    values: Callable[[Array], Array]
    linearise: Callable[[Array], tuple[Any, ...]] | None
    low: list[float]
    high: list[float]
    is_linear: bool = False
    names: Sequence[str] = ()


@dataclass(frozen=True)
class Stated:
    """low <= function(x, *args) <= high. If it is linear, the function is its matrix."""

    function: Any
    low: list[float]
    high: list[float]
    jac: Any = None
    args: tuple[Any, ...] = ()


def _limits(values: Any) -> list[float]:
    return floats(values, "a constraint's limits").ravel().tolist()


def _from_dict(given: Mapping[str, Any]) -> Stated:
    kind = str(given.get("type")).lower()
    if kind not in ("eq", "ineq"):
        raise ValueError(f"a constraint's 'type' must be 'eq' or 'ineq', not {given.get('type')!r}")
    if not callable(given.get("fun")):
        raise ValueError("a constraint needs a function as its 'fun'")
    if unknown := set(given) - {"type", "fun", "jac", "args"}:
        raise ValueError(f"a constraint takes 'type', 'fun', 'jac' and 'args', not {unknown}")
    stated = Stated(given["fun"], [0], [0 if kind == "eq" else math.inf], given.get("jac"))
    return replace(stated, args=tuple(given.get("args", ())))


def _stated(given: Any) -> str | Stated:
    if isinstance(given, str):
        return given
    if isinstance(given, Mapping):
        return _from_dict(given)
    if not (hasattr(given, "A") or hasattr(given, "fun")) or not hasattr(given, "lb"):
        raise TypeError(
            "a constraint is text such as 'x + y <= 1', a dict with 'type' and 'fun', or SciPy's "
            f"LinearConstraint or NonlinearConstraint, and not {given!r}"
        )
    if np.any(getattr(given, "keep_feasible", False)):
        warnings.warn("keep_feasible is not used: only bounds hold at every step", stacklevel=2)
    function = given.A if hasattr(given, "A") else given.fun
    return Stated(function, _limits(given.lb), _limits(given.ub), getattr(given, "jac", None))


def read_constraints(given: Any, _key: str) -> list[str | Stated]:
    """One constraint stands for a list of one."""
    is_list = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    return [_stated(one) for one in (given if is_list else [given])]


def _linear(stated: Stated) -> Called:
    matrix = stated.function
    if not hasattr(matrix, "tocsr"):
        matrix = np.atleast_2d(floats(matrix, "a constraint's matrix"))
    rows = SparseRows.of(matrix, matrix.shape, "a constraint's matrix")

    def values(x: Array) -> Array:
        if x.size != rows.width:
            raise ValueError(f"a constraint's matrix has {rows.width} columns, and x has {x.size}")
        return rows.times(x)

    return Called(values, lambda x: (values(x), *rows[:3]), stated.low, stated.high, is_linear=True)


class _Nonlinear:
    """Without `variables`, the function takes a flat array of any length."""

    def __init__(self, stated: Stated, variables: Variables | None) -> None:
        self._stated, self._variables = stated, variables

    def _bound(self, function: Callable[..., Any], x: Array) -> UserFunction:
        return UserFunction(function, self._variables or Variables(x, "x"), self._stated.args)

    def values(self, x: Array) -> Array:
        values = self._bound(self._stated.function, x)(x)
        if np.asarray(values).dtype == bool:
            raise TypeError("a constraint must return numbers, such as 1 - x[0], not True or False")
        return floats(values, "a constraint's result").ravel()

    def can_be_traced(self, x: Array) -> bool:
        try:
            recording = self._bound(self._stated.function, x).record_checked(x)
            return bool(np.isfinite(recording.jacobian()).all())
        except Untraceable:
            return False

    def _linearised(self, x: Array, values: Array, slopes: Any) -> tuple[Any, ...]:
        shape = (values.size, x.size)
        if not hasattr(slopes, "tocsr"):
            slopes = floats(slopes, "a constraint's jac")
            slopes = (
                slopes.reshape(shape)
                if slopes.ndim < 2 and slopes.size == math.prod(shape)
                else slopes
            )
        return (values, *SparseRows.of(slopes, shape, "a constraint's jac")[:3])

    def with_jac(self, x: Array) -> tuple[Any, ...]:
        return self._linearised(x, self.values(x), self._bound(self._stated.jac, x)(x))

    def traced(self, x: Array) -> tuple[Any, ...]:
        try:
            recording = self._bound(self._stated.function, x).record(x)
            return self._linearised(x, floats(recording.value).ravel(), recording.jacobian())
        except Untraceable:
            # A branch that was not taken at the start.
            cells = _core.differences(self.values, None, x.tolist(), False, {"scheme": "central"})
            return self._linearised(x, self.values(x), cells.reshape(x.size, -1).T)


def _called(stated: Stated, variables: Variables | None) -> Called:
    if not callable(stated.function):
        return _linear(stated)
    function = _Nonlinear(stated, variables)
    linearise = None
    if callable(stated.jac):
        linearise = function.with_jac
    elif variables and function.can_be_traced(variables.start):
        linearise = function.traced
    return Called(function.values, linearise, stated.low, stated.high)


def bound_constraints(
    options: dict[str, Any], variables: Variables | None = None, names: Iterable[str] = ()
) -> dict[str, Any]:
    """The options, with their constraints on `variables`, or else on an array in `names`' order."""
    order = list(names)
    constraints = []
    for one in options.get("constraints", []):
        if not (isinstance(one, str) or variables or order):
            raise ValueError(
                "with a formula, a constraint that is a function or a matrix takes the variables "
                "in the order of start; give them all a start, or write the constraint as text"
            )
        constraints.append(
            one if isinstance(one, str) else _called(one, variables)._replace(names=order)
        )
    return options | {"constraints": constraints}
