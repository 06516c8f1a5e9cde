"""Rules for functions along axes: sums, means, maxima, norms and their kin."""

import math
from functools import partial
from typing import Any

import numpy as np

from talweg._autodiff.entries import Linear, Reduction
from talweg._autodiff.kinks import rounded_root
from talweg._autodiff.recorded import FUNCTIONS, Recorded, Rule, implements, operands, value_of

Axes = int | tuple[int, ...] | None


def _axes(a: Recorded, axis: Axes) -> tuple[int, ...]:
    if axis is None or a.ndim == 0:
        return tuple(range(a.ndim))
    return tuple(each % a.ndim for each in (axis if isinstance(axis, tuple) else (axis,)))


def _count(a: Recorded, axis: Axes) -> int:
    return math.prod(a.shape[each] for each in _axes(a, axis))


def reduced(a: Recorded, axis: Axes, keepdims: bool, kept: Any, weights: Any) -> Recorded:
    """`kept` is the result with its axes kept, and `weights` its derivative by each element."""
    axes = _axes(a, axis)
    value = kept if keepdims else kept.squeeze(axes)[()]
    return Recorded(a.tape, value, Reduction(a.slot, a.shape, axes, weights, value.shape))


@implements(np.sum)
def _sum(a: Recorded, axis: Axes = None, dtype: Any = None, *, keepdims: bool = False) -> Recorded:
    return reduced(a, axis, keepdims, a.value.sum(axis, dtype, keepdims=True), None)


@implements(np.mean)
def _mean(a: Recorded, axis: Axes = None, dtype: Any = None, *, keepdims: bool = False) -> Recorded:
    weight = np.float64(1) / _count(a, axis)
    return reduced(a, axis, keepdims, a.value.mean(axis, dtype, keepdims=True), weight)


def _extreme(function: Rule, a: Recorded, axis: Axes = None, *, keepdims: bool = False) -> Recorded:
    """Ties share the derivative equally."""
    kept = function(a.value, axis, keepdims=True)
    weights = a.value == kept
    if np.count_nonzero(weights) > kept.size:
        weights = weights / weights.sum(axis, keepdims=True)
    return reduced(a, axis, keepdims, kept, weights)


for _function in (np.max, np.amax, np.min, np.amin):
    FUNCTIONS[_function] = partial(_extreme, _function)


@implements(np.prod)
def _prod(a: Recorded, axis: Axes = None, *, keepdims: bool = False) -> Recorded:
    is_zero = a.value == 0
    factors = np.where(is_zero, 1.0, a.value)
    other_zeros = is_zero.sum(axis, keepdims=True) - is_zero
    weights = np.where(other_zeros > 0, 0.0, factors.prod(axis, keepdims=True) / factors)
    return reduced(a, axis, keepdims, a.value.prod(axis, keepdims=True), weights)


@implements(np.var)
def _var(a: Recorded, axis: Axes = None, *, ddof: float = 0, keepdims: bool = False) -> Recorded:
    weights = 2 * (a.value - a.value.mean(axis, keepdims=True)) / (_count(a, axis) - ddof)
    return reduced(a, axis, keepdims, a.value.var(axis, ddof=ddof, keepdims=True), weights)


@implements(np.std)
def _std(a: Recorded, axis: Axes = None, **options: Any) -> Any:
    return np.sqrt(_var(a, axis, **options))


@implements(np.nansum)
def _nansum(a: Recorded, axis: Axes = None, *, keepdims: bool = False) -> Any:
    return np.where(np.isnan(a.value), 0.0, a).sum(axis, keepdims=keepdims)


@implements(np.nanmean)
def _nanmean(a: Recorded, axis: Axes = None, *, keepdims: bool = False) -> Any:
    return _nansum(a, axis, keepdims=keepdims) / (~np.isnan(a.value)).sum(axis, keepdims=keepdims)


@implements(np.average)
def _average(a: Any, axis: int | None = None, weights: Any = None) -> Any:
    if weights is None:
        return np.mean(a, axis)
    _, (a, weights) = operands(a, weights)
    if axis is not None and weights.shape != a.shape:
        weights = weights.reshape([-1 if each == axis % a.ndim else 1 for each in range(a.ndim)])
    return (a * weights).sum(axis) / weights.sum(axis)


@implements(np.median)
def _median(a: Any, axis: int | None = None) -> Any:
    if np.isnan(a).any():
        a.tape.stop("np.median of NaN")
    ordered = np.sort(a, axis)
    count = ordered.shape[axis or 0]
    return np.take(ordered, [(count - 1) // 2, count // 2], axis or 0).mean(axis or 0)


@implements(np.linalg.norm)
def _norm(x: Any, ord: Any = None, axis: Axes = None, keepdims: bool = False) -> Any:
    if ord in (None, "fro") or (ord == 2 and len(_axes(x, axis)) == 1):
        if x.tape.rounding:
            return rounded_root((x * x).sum(axis, keepdims=keepdims))
        kept = np.linalg.norm(x.value, ord, axis, keepdims=True)
        # At the tip of the cone, 0 is the slope that favours no direction.
        return reduced(x, axis, keepdims, kept, x.value / np.where(kept == 0, 1, kept))
    if len(_axes(x, axis)) != 1 or ord == 0:
        x.tape.stop(f"np.linalg.norm of the order {ord}")
    if math.isinf(ord):
        return (np.max if ord > 0 else np.min)(abs(x), axis, keepdims=keepdims)
    return (abs(x) ** ord).sum(axis, keepdims=keepdims) ** (1 / ord)


@implements(np.cumsum)
def _cumsum(a: Any, axis: int | None = None) -> Recorded:
    if axis is None:
        a, axis = a.ravel(), 0

    def backward(adjoint: Any) -> Any:
        return np.flip(np.flip(adjoint, axis).cumsum(axis), axis)

    entry = Linear([(a.slot, partial(np.cumsum, axis=axis), backward)])
    return Recorded(a.tape, a.value.cumsum(axis), entry)


@implements(np.cumprod)
def _cumprod(a: Any, axis: int | None = None) -> Any:
    if not a.value.all():
        a.tape.stop("np.cumprod of a zero")
    # The derivative is the product times that of the sum of the logarithms.
    logarithms = _cumsum(np.log(abs(a)), axis)
    value = a.value.cumprod(axis)
    scale = partial(np.multiply, value)
    return Recorded(a.tape, value, Linear([(logarithms.slot, scale, scale)]))


@implements(np.trace)
def _trace(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Any:
    return np.diagonal(a, offset, axis1, axis2).sum(-1)


# scipy.special's, which `special_functions` leads here.


def _shifted_exponentials(a: Any, axis: Axes) -> tuple[Any, Any]:
    """exp(a - shift), and the shift, which keeps them from overflowing."""
    shift = a.max(axis, keepdims=True)
    shift = np.where(np.isfinite(shift), shift, 0.0)
    return np.exp(a - shift), shift


def logsumexp(a: Any, axis: Axes = None, b: Any = None, keepdims: bool = False) -> Any:
    if b is not None:
        _, (a, b) = operands(a, b)
        a = a + np.zeros(np.shape(b))
        _, shift = _shifted_exponentials(np.where(value_of(b) == 0, -np.inf, value_of(a)), axis)
        total = np.log(np.sum(b * np.exp(a - shift), axis, keepdims=True)) + shift
        return total if keepdims else np.squeeze(total, axis)[()]
    _, (a,) = operands(a)
    terms, shift = _shifted_exponentials(a.value, axis)
    total = terms.sum(axis, keepdims=True)
    return reduced(a, axis, keepdims, np.log(total) + shift, terms / total)


def softmax(x: Any, axis: Axes = None) -> Any:
    _, (x,) = operands(x)
    terms = np.exp(x - x.value.max(axis, keepdims=True))
    return terms / terms.sum(axis, keepdims=True)


def log_softmax(x: Any, axis: Axes = None) -> Any:
    _, (x,) = operands(x)
    return x - logsumexp(x, axis, keepdims=True)
