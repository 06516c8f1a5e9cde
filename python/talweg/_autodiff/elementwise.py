"""Rules for ufuncs and operators, and other functions that work element by element."""

import math
import operator
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from talweg._autodiff.entries import Elementwise
from talweg._autodiff.kinks import ROUNDED, rounded_on_request
from talweg._autodiff.recorded import (
    FUNCTIONS,
    UFUNCS,
    Recorded,
    Rule,
    implements,
    operand,
    operands,
    tape_of,
    value_of,
    values_of,
)

LN2, LN10 = math.log(2), math.log(10)


def _special() -> Any:
    """Only a function that uses SciPy meets the rules that call this."""
    import scipy.special

    return scipy.special


def _by_base(a: Any, b: Any, _: Any) -> Any:
    if np.ndim(b) == 0:
        return 2 * a if b == 2 else 0.0 if b == 0 else b * a ** (b - 1.0)
    return np.where(b == 0, 0.0, b * a ** (b - 1.0))


def _by_exponent(a: Any, _: Any, y: Any) -> Any:
    return np.where(y == 0, 0.0, y * np.log(a, dtype=float))


def _share(chosen: Any, other: Any, y: Any) -> Any:
    """Of a maximum or a minimum. A tie is split, which keeps a symmetric function symmetric."""
    is_chosen, is_tie = chosen == y, chosen == other
    return np.where(is_tie, 0.5, is_chosen) if is_tie.any() else is_chosen


def _over(numerator: Any, denominator: Any) -> Any:
    """With 0/0 as 0."""
    return np.where(numerator == 0, 0.0, np.true_divide(numerator, denominator, dtype=float))


def _normal_density(a: Any, log_divisor: Any = 0.0) -> Any:
    return np.exp(-a * a / 2 - log_divisor) / math.sqrt(2 * math.pi)


def _tanh_slope(a: Any, y: Any) -> Any:
    least = 1e-3  # Under this, 1 - y^2 has lost three digits, and the slow cosh is worth its time.
    slope = np.asarray(y * y)
    np.subtract(1, slope, out=slope)
    if slope.min(initial=1) < least:
        in_tail = slope < least
        slope[in_tail] = np.cosh(np.asarray(a)[in_tail]) ** -2
    return slope


def _sinc_slope(a: Any, y: Any) -> Any:
    # Under this, the series is exact to rounding; over it, the quotient keeps eleven digits.
    small = 1e-2
    u = np.pi * a
    series = np.pi * u * (-1 / 3 + u * u * (1 / 30 - u * u / 840))
    return np.where(np.abs(u) < small, series, (np.cos(u) - y) / a)


_EXTREME: Sequence[Rule | None] = (_share, lambda a, b, y: _share(b, a, y))
_POWER = (_by_base, _by_exponent)

# The partial derivative by each operand, from the operands and the result y. None stands for 1.
_PARTIALS: dict[str, Sequence[Rule | None]] = {
    "add": (None, None),
    "subtract": (None, lambda a, b, y: -1.0),
    "multiply": (lambda a, b, y: b, lambda a, b, y: a),
    "divide": (lambda a, b, y: np.float64(1) / b, lambda a, b, y: -y / b),
    "remainder": (None, lambda a, b, y: np.round((y - a) / b)),
    "fmod": (None, lambda a, b, y: np.round((y - a) / b)),
    "power": _POWER,
    "float_power": _POWER,
    **dict.fromkeys(["maximum", "minimum", "fmax", "fmin"], _EXTREME),
    "hypot": (lambda a, b, y: _over(a, y), lambda a, b, y: _over(b, y)),
    "arctan2": (lambda a, b, y: b / (a * a + b * b), lambda a, b, y: -a / (a * a + b * b)),
    "logaddexp": (lambda a, b, y: np.exp(a - y), lambda a, b, y: np.exp(b - y)),
    "logaddexp2": (lambda a, b, y: np.exp2(a - y), lambda a, b, y: np.exp2(b - y)),
    "copysign": (lambda a, b, y: np.sign(a) * np.sign(y), lambda a, b, y: 0.0),
    "positive": (None,),
    "conjugate": (None,),
    "negative": (lambda a, y: -1.0,),
    **dict.fromkeys(["absolute", "fabs"], (lambda a, y: np.sign(a),)),
    "square": (lambda a, y: 2 * a,),
    "sqrt": (lambda a, y: 0.5 / y,),
    "cbrt": (lambda a, y: 1 / (3 * y * y),),
    "reciprocal": (lambda a, y: -y * y,),
    "exp": (lambda a, y: y,),
    "exp2": (lambda a, y: LN2 * y,),
    "exp10": (lambda a, y: LN10 * y,),
    "expm1": (lambda a, y: np.exp(a),),
    "log": (lambda a, y: 1 / a,),
    "log2": (lambda a, y: 1 / (LN2 * a),),
    "log10": (lambda a, y: 1 / (LN10 * a),),
    "log1p": (lambda a, y: 1 / (1 + a),),
    "sin": (lambda a, y: np.cos(a),),
    "cos": (lambda a, y: -np.sin(a),),
    "tan": (lambda a, y: 1 + y * y,),
    "arcsin": (lambda a, y: 1 / np.sqrt((1 - a) * (1 + a)),),
    "arccos": (lambda a, y: -1 / np.sqrt((1 - a) * (1 + a)),),
    "arctan": (lambda a, y: 1 / (1 + a * a),),
    "sinh": (lambda a, y: np.cosh(a),),
    "cosh": (lambda a, y: np.sinh(a),),
    "tanh": (_tanh_slope,),
    "arcsinh": (lambda a, y: 1 / np.hypot(1, a),),
    "arccosh": (lambda a, y: 1 / np.sinh(y),),
    "arctanh": (lambda a, y: 1 / ((1 - a) * (1 + a)),),
    **dict.fromkeys(["deg2rad", "radians"], (lambda a, y: math.pi / 180,)),
    **dict.fromkeys(["rad2deg", "degrees"], (lambda a, y: 180 / math.pi,)),
    # Those of scipy.special.
    "expit": (lambda a, y: y * _special().expit(-a),),
    "log_expit": (lambda a, y: _special().expit(-a),),
    "logit": (lambda a, y: 1 / (a * (1 - a)),),
    "erf": (lambda a, y: 2 / math.sqrt(math.pi) * np.exp(-a * a),),
    "erfc": (lambda a, y: -2 / math.sqrt(math.pi) * np.exp(-a * a),),
    "ndtr": (lambda a, y: _normal_density(a),),
    "log_ndtr": (_normal_density,),
    "gamma": (lambda a, y: y * _special().psi(a),),
    "gammaln": (lambda a, y: _special().psi(a),),
    "psi": (lambda a, y: _special().polygamma(1, a),),
    "j0": (lambda a, y: -_special().j1(a),),
    "j1": (lambda a, y: _special().jvp(1, a),),
    "i0": (lambda a, y: _special().i1(a),),
    "i1": (lambda a, y: _special().ivp(1, a),),
    "betaln": (
        lambda a, b, y: _special().psi(a) - _special().psi(a + b),
        lambda a, b, y: _special().psi(b) - _special().psi(a + b),
    ),
    "xlogy": (lambda a, b, y: np.log(b, dtype=float), lambda a, b, y: _over(a, b)),
    "xlog1py": (lambda a, b, y: np.log1p(b, dtype=float), lambda a, b, y: _over(a, 1 + b)),
}

# Constant between jumps, so that their results are plain arrays.
_STEPWISE_UFUNCS = [
    "less", "less_equal", "greater", "greater_equal", "logical_and",
    "logical_or", "logical_not", "logical_xor", "isnan", "isinf", "isfinite", "signbit", "sign",
    "heaviside", "floor", "ceil", "trunc", "rint", "floor_divide",
]  # fmt: skip
_STEPWISE_FUNCTIONS: list[Rule] = [
    np.shape, np.ndim, np.size, np.all, np.any, np.argmax, np.argmin, np.argsort, np.argpartition,
    np.nonzero, np.flatnonzero, np.count_nonzero, np.searchsorted, np.digitize, np.round, np.around,
    np.iscomplexobj, np.isrealobj, np.result_type,
]  # fmt: skip
_TESTS_OF_EQUALITY: list[Rule] = [np.isclose, np.allclose, np.array_equal]


def apply(partials: Sequence[Rule | None], function: Rule, *given: Any) -> Any:
    tape = tape_of(given)
    if tape is None:
        return function(*map(value_of, given))
    values, recorded, constants = [], [], []
    for place, item in enumerate(given):
        array = item if type(item) is Recorded and item.tape is tape else operand(tape, item)
        if type(array) is Recorded:
            values.append(array.value)
            recorded.append((array, partials[place]))
        else:
            values.append(array)
            constants.append(id(array))
    result = function(*values)
    links = []
    for array, rule in recorded:
        factor = rule and rule(*values, result)
        kept = tape.keep(factor) if id(factor) in constants else factor
        links.append((array.slot, array.value.shape, kept))
    return Recorded(tape, result, Elementwise(links, result.shape))


def _stepwise(function: Rule, *arguments: Any, **options: Any) -> Any:
    return function(*values_of(arguments), **values_of(options))


def _test_of_equality(function: Rule, a: Any, b: Any, *arguments: Any, **options: Any) -> Any:
    """A function that finds its variables equal to a stored array goes on with what it cached at
    its last call, which would be a constant to this tape."""
    first, second = values_of(a), values_of(b)
    for recorded, other in ((a, b), (b, a)):
        tape = tape_of((recorded,))
        is_literal = type(other) in (int, float)
        if tape and not tape_of((other,)) and not is_literal and np.array_equal(first, second):
            tape.stop("a test that finds the variables unchanged, as a cache makes")
    return function(first, second, *arguments, **options)


UFUNCS.update({name: partial(apply, partials) for name, partials in _PARTIALS.items()})
UFUNCS.update({name: rounded_on_request(UFUNCS[name], rule) for name, rule in ROUNDED.items()})
UFUNCS.update(dict.fromkeys(_STEPWISE_UFUNCS, _stepwise))
FUNCTIONS.update({function: partial(_stepwise, function) for function in _STEPWISE_FUNCTIONS})
UFUNCS.update(equal=_test_of_equality, not_equal=_test_of_equality)
FUNCTIONS.update({f: partial(_test_of_equality, f) for f in _TESTS_OF_EQUALITY})
FUNCTIONS[np.sinc] = partial(apply, (_sinc_slope,), np.sinc)
FUNCTIONS[np.real] = lambda val: val


@implements(np.where)
def _where(condition: Any, *branches: Any) -> Any:
    mask = np.array(values_of(condition), bool)
    if not branches:
        return np.nonzero(mask)
    return apply((lambda *_: mask, lambda *_: ~mask), partial(np.where, mask), *branches)


@implements(np.clip)
def clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    low, high = (min if a_min is None else a_min), (max if a_max is None else a_max)
    raised = a if low is None else np.maximum(a, low)
    return np.minimum(raised, np.inf if high is None else high)


@implements(np.nan_to_num)
def _nan_to_num(x: Recorded, **replacements: float) -> Any:
    return np.where(np.isfinite(x.value), x, np.nan_to_num(x.value, True, **replacements))


@implements(np.polyval)
def _polyval(p: Any, x: Any) -> Any:
    _, (coefficients, points) = operands(p, x)
    total = np.zeros(np.shape(points))
    for coefficient in coefficients:
        total = total * points + coefficient
    return total


def _define_operator(name: str, rule: Rule) -> None:
    """Python's operator is used for the value too, since on numbers it is far quicker."""
    function = getattr(operator, f"__{name}__")

    def in_place(self: Recorded, other: Any) -> Any:
        result = function(self, other)
        if not isinstance(self.value, np.ndarray):
            return result  # A number cannot change.
        self[...] = result
        return self

    setattr(Recorded, f"__{name}__", lambda *both: rule(function, *both))
    if hasattr(operator, f"__i{name}__"):
        setattr(Recorded, f"__r{name}__", lambda self, other: rule(function, other, self))
        setattr(Recorded, f"__i{name}__", in_place)


_OPERATORS = {
    "add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide", "pow": "power",
    "mod": "remainder", "floordiv": "floor_divide", "neg": "negative", "pos": "positive",
    "abs": "absolute", "lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal",
    "eq": "equal", "ne": "not_equal",
}  # fmt: skip
for _name, _ufunc in _OPERATORS.items():
    _define_operator(_name, UFUNCS[_ufunc])
_define_operator("matmul", lambda _, a, b: np.matmul(a, b))
