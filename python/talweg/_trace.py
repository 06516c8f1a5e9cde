"""Stand-ins for a model's columns and parameters, which write it down as a formula.

A fit needs the formula itself, to search for starting values and to save. Other functions only need
derivatives, which `_autodiff` gives.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from talweg._autodiff import Untraceable
from talweg._complex_parts import apply_to_parts, is_complex
from talweg._data import Array, floats

LONGEST_FORMULA = 1 << 20
# How the names of the columns that hold captured arrays begin.
CAPTURED = "captured."


_SAME_NAME = """sqrt exp expm1 log log1p log2 log10 sin cos tan sinh cosh tanh sign floor erf erfc
    erfcx gamma j0 j1 i0 i1"""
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
    "logical_not": "({0}==0)", "expit": "sigmoid({0})", "logit": "log({0}/(1-{0}))",
    "log_expit": "(-softplus(-{0}))", "gammaln": "lgamma({0})", "psi": "polygamma(0,{0})",
    "ndtr": "(erfc(-{0}/sqrt(2))/2)",
    "xlogy": "if({0}==0,if({1}>0,{0}*log({1}),0),{0}*log({1}))",
    "ceil": "(-floor(-{0}))", "remainder": "mod({0},{1})",
    "floor_divide": "floor(({0}-mod({0},{1}))/{1}+0.5)", "dawsn": "(sqrt(pi)/2*faddeeva_im({0},0))",
    "log_ndtr": "if({0}<0,logerfc(-{0}/sqrt(2))-log(2),log1p(-erfc({0}/sqrt(2))/2))",
    "voigt_profile": "if({1}==0,{2}/(pi*({0}^2+{2}^2)),"
    "faddeeva_re({0}/({1}*sqrt(2)),{2}/({1}*sqrt(2)))/({1}*sqrt(2*pi)))",
}  # fmt: skip
_PLAIN_NUMBERS = {float, int}
_WITH_COMPLEX_RESULT = {"wofz", "_lambertw"}
_FUNCTIONS = {
    ("where", 3): "if({0},{1},{2})", ("clip", 3): "min(max({0},{1}),{2})", ("zeros_like", 1): "0",
    ("ones_like", 1): "1", ("full_like", 2): "{1}", ("sinc", 1): "sinc(pi*{0})",
    ("i0", 1): "i0({0})",
}  # fmt: skip
_COMPARISONS = {
    "less", "less_equal", "greater", "greater_equal", "equal", "not_equal", "logical_and",
    "logical_or", "logical_not",
}  # fmt: skip
# On booleans alone, NumPy's arithmetic is logic. The bitwise ufuncs are traced on nothing else.
_ON_MASKS = {
    "add": "logical_or", "multiply": "logical_and", "maximum": "logical_or",
    "minimum": "logical_and", "bitwise_or": "logical_or", "bitwise_and": "logical_and",
    "invert": "logical_not",
}  # fmt: skip
_OPERATORS = {
    "add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide", "pow": "power",
    "mod": "remainder", "floordiv": "floor_divide", "and": "bitwise_and", "or": "bitwise_or",
}  # fmt: skip
_UNREFLECTED = {
    "neg": "negative", "pos": "positive", "abs": "absolute", "invert": "invert", "lt": "less",
    "le": "less_equal", "gt": "greater", "ge": "greater_equal", "eq": "equal", "ne": "not_equal",
}  # fmt: skip


def index_of(values: Any) -> Any:
    """That of a pandas series, and otherwise None."""
    return values.index if hasattr(values, "iloc") else None


def _is_mask(value: Any) -> bool:
    if isinstance(value, Symbol):
        return value.is_mask
    return type(value) not in _PLAIN_NUMBERS and np.asarray(value).dtype == bool


def _is_array(value: Any) -> bool:
    return type(value) not in _PLAIN_NUMBERS and np.ndim(value) > 0


class Trace:
    """One call of a function. Captured arrays of the data's `shape` become columns."""

    def __init__(self, shape: tuple[int, ...], index: Any) -> None:
        self.shape = shape
        self._index = index
        self.captured: dict[str, Array] = {}

    def text(self, value: Any) -> str:
        """A value as a formula."""
        if isinstance(value, Symbol):
            return value.text
        if not isinstance(value, float | int):
            self._refuse_other_index(index_of(value))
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

    def _refuse_other_index(self, index: Any) -> None:
        """Series pair up by their index, and a formula's columns by position."""
        if self._index is None:
            self._index = index
        elif index is not None and not index.equals(self._index):
            raise Untraceable

    # A small fit spends much of its time in these two, so they take sequences and use plain loops.

    def build(
        self, template: str | None, operands: Sequence[Any], is_mask: bool = False
    ) -> "Symbol":
        if template is None:
            raise Untraceable
        texts, is_array = [], False
        for operand in operands:
            if type(operand) is Symbol:
                texts.append(operand.text)
                is_array = is_array or operand.is_array
            else:
                texts.append(self.text(operand))
                is_array = is_array or _is_array(operand)
        text = template.format(*texts)
        if len(text) > LONGEST_FORMULA:
            raise Untraceable
        return Symbol(self, text, is_array, is_mask)

    def apply(self, ufunc: str, operands: Sequence[Any]) -> Any:
        has_complex_parts, are_masks = ufunc in _WITH_COMPLEX_RESULT, True
        for operand in operands:
            if type(operand) is Symbol:
                are_masks = are_masks and operand.is_mask
            elif is_complex(operand):
                has_complex_parts = True
            else:
                are_masks = are_masks and _is_mask(operand)
        if has_complex_parts:
            return apply_to_parts(self, ufunc, *operands)
        if are_masks and ufunc not in _COMPARISONS:
            ufunc = _ON_MASKS.get(ufunc, "")
        return self.build(_UFUNCS.get(ufunc), operands, ufunc in _COMPARISONS)


@dataclass(slots=True, eq=False, repr=False)
class Symbol:
    """A number, or an array that is treated element by element."""

    trace: Trace
    text: str
    is_array: bool = False
    is_mask: bool = False
    is_data: bool = False

    __pandas_priority__ = 5000  # A series then leaves its arithmetic with this to us.

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or options:
            raise Untraceable
        return self.trace.apply(ufunc.__name__, inputs)

    def __array_function__(
        self, function: Any, types: Any, arguments: Any, options: Any
    ) -> "Symbol":
        if options:
            raise Untraceable
        if function in (np.real, np.ravel) and len(arguments) == 1:
            return self
        if function is np.polyval:
            total: Any = 0
            for coefficient in arguments[0]:
                total = total * arguments[1] + coefficient
            return self.trace.build("{0}", [total])
        if function is not np.where and _is_mask(arguments[0]):
            raise Untraceable
        template = _FUNCTIONS.get((function.__name__, len(arguments)))
        is_mask = function is np.where and all(map(_is_mask, arguments[1:]))
        return self.trace.build(template, arguments, is_mask)

    def __bool__(self) -> bool:
        raise Untraceable

    def ravel(self) -> "Symbol":
        return self

    def flatten(self) -> "Symbol":
        return replace(self, is_data=False)


def _method(ufunc: str, *, reflected: bool = False) -> Callable[..., Any]:
    def method(self: Symbol, *others: Any) -> Any:
        return self.trace.apply(ufunc, (self, *others))

    def reflected_method(self: Symbol, other: Any) -> Any:
        return self.trace.apply(ufunc, (other, self))

    return reflected_method if reflected else method


def _in_place(ufunc: str) -> Callable[..., Any]:
    """An array changes under all its names, and a number only under this one."""

    def method(self: Symbol, other: Any) -> Any:
        result = self.trace.apply(ufunc, (self, other))
        if not self.is_array:
            return result
        if self.is_data or is_complex(result) or result.is_mask != self.is_mask:
            raise Untraceable
        self.text = result.text
        return self

    return method


for _operator, _ufunc in _OPERATORS.items():
    setattr(Symbol, f"__{_operator}__", _method(_ufunc))
    setattr(Symbol, f"__r{_operator}__", _method(_ufunc, reflected=True))
    setattr(Symbol, f"__i{_operator}__", _in_place(_ufunc))
for _operator, _ufunc in _UNREFLECTED.items():
    setattr(Symbol, f"__{_operator}__", _method(_ufunc))
# On an array of objects, np.exp calls each element's method of that name.
for _ufunc in _UFUNCS:
    setattr(Symbol, _ufunc, _method(_ufunc))


def attempt(work: Callable[..., Any], *arguments: Any) -> Any:
    """The result of a traced call, or None. A real fault shows again in a real call."""
    try:
        with np.errstate(all="ignore"):
            return work(*arguments)
    except (Untraceable, Exception):
        return None
