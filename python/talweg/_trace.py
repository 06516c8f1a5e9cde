"""Stand-ins for numbers and arrays that write down what a function does with them."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from talweg._data import Array, floats

LONGEST_FORMULA = 1 << 20
# How the names of the columns that hold captured arrays begin.
CAPTURED = "captured."


class Untraceable(BaseException):
    """The function did what no formula can. Its own `except Exception` must not see this."""


_SAME_NAME = "sqrt exp expm1 log log1p log2 log10 sin cos tan sinh cosh tanh sign erf erfc"
# By the names of NumPy's and scipy.special's ufuncs.
_UFUNCS = {name: f"{name}({{0}})" for name in _SAME_NAME.split()} | {
    "add": "({0}+{1})", "subtract": "({0}-{1})", "multiply": "({0}*{1})", "divide": "({0}/{1})",
    "power": "({0}^{1})", "float_power": "({0}^{1})", "negative": "(-{0})", "positive": "{0}",
    "conjugate": "{0}", "square": "({0}^2)", "reciprocal": "(1/{0})", "exp2": "(2^{0})",
    "exp10": "(10^{0})", "absolute": "abs({0})", "fabs": "abs({0})", "hypot": "sqrt({0}^2+{1}^2)",
    "cbrt": "(sign({0})*abs({0})^(1/3))", "minimum": "min({0},{1})", "maximum": "max({0},{1})",
    "arcsin": "asin({0})", "arccos": "acos({0})", "arctan": "atan({0})",
    "arctan2": "atan2({0},{1})",
    "arcsinh": "asinh({0})", "arccosh": "acosh({0})", "arctanh": "atanh({0})",
    "deg2rad": "({0}*(pi/180))", "radians": "({0}*(pi/180))", "rad2deg": "({0}*(180/pi))",
    "degrees": "({0}*(180/pi))", "heaviside": "if({0}==0,{1},{0}>0)",
    "logaddexp": "({0}+softplus({1}-{0}))", "less": "({0}<{1})", "less_equal": "({0}<={1})",
    "greater": "({0}>{1})", "greater_equal": "({0}>={1})", "equal": "({0}=={1})",
    "not_equal": "({0}!={1})", "logical_and": "if({0},{1}!=0,0)", "logical_or": "if({0},1,{1}!=0)",
    "logical_not": "({0}==0)", "bitwise_and": "if({0},{1}!=0,0)", "bitwise_or": "if({0},1,{1}!=0)",
    "invert": "({0}==0)", "expit": "sigmoid({0})", "logit": "log({0}/(1-{0}))",
    "log_expit": "(-softplus(-{0}))", "gammaln": "lgamma({0})", "psi": "polygamma(0,{0})",
    "ndtr": "(erfc(-{0}/sqrt(2))/2)", "xlogy": "if({0}==0,0,{0}*log({1}))",
}  # fmt: skip
_FUNCTIONS = {
    ("where", 3): "if({0},{1},{2})", ("clip", 3): "min(max({0},{1}),{2})", ("real", 1): "{0}",
    ("ravel", 1): "{0}", ("zeros_like", 1): "0", ("ones_like", 1): "1", ("full_like", 2): "{1}",
    ("sinc", 1): "if({0}==0,1,sin(pi*{0})/(pi*{0}))",
}  # fmt: skip
_OPERATORS = {
    "add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide", "pow": "power",
    "and": "bitwise_and", "or": "bitwise_or",
}  # fmt: skip
_UNREFLECTED = {
    "neg": "negative", "pos": "positive", "abs": "absolute", "invert": "invert", "lt": "less",
    "le": "less_equal", "gt": "greater", "ge": "greater_equal", "eq": "equal", "ne": "not_equal",
}  # fmt: skip


class Trace:
    """One call of a function. Captured arrays of the data's `shape` become columns."""

    def __init__(self, shape: tuple[int, ...] | None = None) -> None:
        self.shape = shape
        self.captured: dict[str, Array] = {}

    def text(self, value: Any) -> str:
        """A value as a formula."""
        if isinstance(value, Symbol):
            return value.text
        if not isinstance(value, float | int):
            array = np.asarray(value)
            if array.dtype.kind == "O" and array.size == 1 and isinstance(array.item(), Symbol):
                return self.text(array.item())
            if array.dtype.kind not in "biuf" or not (array.size == 1 or array.shape == self.shape):
                raise Untraceable
            if array.size > 1:
                name = f"{CAPTURED}{len(self.captured)}"
                self.captured[name] = floats(array).ravel().copy()
                return name
            value = array.item()
        if math.isfinite(value):
            return f"({float(value)!r})"
        return "(0/0)" if math.isnan(value) else f"({math.copysign(1, value)}/0)"

    def build(self, template: str | None, *operands: Any) -> "Symbol":
        if template is None:
            raise Untraceable
        text = template.format(*map(self.text, operands))
        if len(text) > LONGEST_FORMULA:
            raise Untraceable
        return Symbol(self, text)


class Symbol:
    """A number, or an array that is treated element by element."""

    __slots__ = ("text", "trace")

    def __init__(self, trace: Trace, text: str) -> None:
        self.trace = trace
        self.text = text

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or options:
            raise Untraceable
        if self.trace.shape is None and any(
            np.ndim(i) for i in inputs if isinstance(i, np.ndarray)
        ):
            # Among single variables, an array of numbers gives an array of symbols.
            return ufunc(*(np.array(i, object) for i in inputs))
        return self.trace.build(_UFUNCS.get(ufunc.__name__), *inputs)

    def __array_function__(
        self, function: Any, types: Any, arguments: Any, options: Any
    ) -> "Symbol":
        if options:
            raise Untraceable
        if function is np.polyval:
            total: Any = 0
            for coefficient in arguments[0]:
                total = total * arguments[1] + coefficient
            return self.trace.build("{0}", total)
        return self.trace.build(_FUNCTIONS.get((function.__name__, len(arguments))), *arguments)

    def __bool__(self) -> bool:
        raise Untraceable

    def ravel(self) -> "Symbol":
        return self

    flatten = ravel


def _method(ufunc: str, *, reflected: bool = False) -> Callable[..., Any]:
    template = _UFUNCS[ufunc]

    def method(self: Symbol, *others: Any) -> Any:
        if self.trace.shape is None and others and isinstance(others[0], np.ndarray):
            return NotImplemented  # The array's own operator takes it element by element.
        return self.trace.build(template, *((*others, self) if reflected else (self, *others)))

    return method


for _operator, _ufunc in _OPERATORS.items():
    setattr(Symbol, f"__{_operator}__", _method(_ufunc))
    setattr(Symbol, f"__r{_operator}__", _method(_ufunc, reflected=True))
for _operator, _ufunc in _UNREFLECTED.items():
    setattr(Symbol, f"__{_operator}__", _method(_ufunc))
# On an array of objects, np.exp calls each element's method of that name.
for _ufunc in _UFUNCS:
    setattr(Symbol, _ufunc, _method(_ufunc))


def attempt(work: Callable[[], Any]) -> Any:
    """The result of a traced call, or None. A real fault shows again in a real call."""
    try:
        with np.errstate(all="ignore"):
            return work()
    except (Untraceable, Exception):
        return None


def agree(traced: Any, real: Any) -> bool:
    """Whether a formula and its function give the same values, up to rounding."""
    traced, real = np.ravel(traced), np.ravel(real)
    if real.size not in (1, traced.size):
        return False
    finite = np.isfinite(real)
    with np.errstate(invalid="ignore"):
        size = np.abs(real)
        close = np.abs(traced - real) <= 1e-8 * size + 1e-11 * size.max(where=finite, initial=0)
    return bool(np.where(finite, close, ~np.isfinite(traced)).all())
