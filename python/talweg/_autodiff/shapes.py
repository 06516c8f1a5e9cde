"""Rules for indexing, assignment, and functions that only move elements about."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from talweg._autodiff.entries import Assignment, Elementwise, Indexing, Linear
from talweg._autodiff.recorded import (
    FUNCTIONS,
    METHODS,
    Recorded,
    Rule,
    implements,
    operand,
    operands,
    selected,
    value_of,
)

_BASIC_INDICES = (int, np.integer, slice, type(None), type(Ellipsis))


@dataclass(slots=True)
class _Slice:
    key: Any

    def __call__(self, array: Any) -> Any:
        return array[self.key]


def as_view(result: Recorded, base: Recorded, make: Rule) -> Recorded:
    """Where NumPy gave a view, a write to either array must reach the other."""
    if isinstance(result.value, np.ndarray) and np.may_share_memory(result.value, base.value):
        result.origin = base, make
        base.views = base.views or []
        base.views.append(weakref.ref(result))
    return result


def _is_basic(key: Any) -> bool:
    """A tuple within the key is an index array."""
    parts = key if type(key) is tuple else (key,)
    return all(isinstance(part, _BASIC_INDICES) for part in parts)


def _getitem(array: Recorded, key: Any) -> Recorded:
    is_basic = _is_basic(key)
    if not is_basic:
        parts = key if isinstance(key, tuple) else (key,)
        key = tuple(part if isinstance(part, _BASIC_INDICES) else np.array(part) for part in parts)
    entry = Indexing(array.slot, array.shape, key, may_repeat=not is_basic)
    return as_view(Recorded(array.tape, array.value[key], entry), array, _Slice(key))


def _with_items(target: Any, source: Any, key: Any) -> Any:
    """A copy, since the tape may refer to the values as they were."""
    changed = target.copy(order="K")
    changed[key] = source
    return changed


def _setitem(array: Recorded, key: Any, given: Any) -> None:
    source = operand(array.tape, given)
    if _is_basic(key):
        slot = source.slot if isinstance(source, Recorded) else None
        entry = Assignment(array.slot, array.shape, key, slot, np.shape(value_of(source)))
        changed = Recorded(array.tape, _with_items(array.value, value_of(source), key), entry)
    else:
        changed = selected(partial(_with_items, key=key), array, source)
    if array.origin is None:
        _replace(array, changed)
        return
    base, make = array.origin
    if isinstance(make, _Slice):
        base[make.key] = changed
    else:
        base[tuple(make(places) for places in np.indices(base.shape)) or ...] = changed


def _replace(array: Recorded, changed: Recorded) -> None:
    if array.slot in array.tape.split:
        array.tape.stop("a write to an array after np.asarray of it")
    array.value, array.slot = changed.value, changed.slot
    views = [view for reference in array.views or [] if (view := reference()) is not None]
    for view in views:
        assert view.origin is not None
        _replace(view, view.origin[1](array))
    array.views = [weakref.ref(view) for view in views]


def _reshaped(function: Rule, a: Recorded, *arguments: Any, **options: Any) -> Recorded:
    """For a function that keeps the elements in C's order."""
    if options.get("order", "C") != "C" or any(isinstance(item, str) for item in arguments):
        a.tape.stop("an order other than C's")

    def make(array: Any) -> Any:
        return function(array, *arguments, **options)

    value, shape = make(a.value), a.shape
    entry = Linear([(a.slot, lambda t: t.reshape(value.shape), lambda g: g.reshape(shape))])
    return as_view(Recorded(a.tape, value, entry), a, make)


@implements(np.transpose)
def _transpose(a: Recorded, axes: Sequence[int] | None = None) -> Recorded:
    order = range(a.ndim)[::-1] if axes is None else [axis % a.ndim for axis in axes]
    inverse = sorted(range(a.ndim), key=order.__getitem__)

    def make(array: Any) -> Any:
        return array.transpose(order)

    entry = Linear([(a.slot, make, lambda g: g.transpose(inverse))])
    return as_view(Recorded(a.tape, make(a.value), entry), a, make)


def _moved(function: Rule, a: Any, *arguments: Any, **options: Any) -> Recorded:
    def make(array: Any) -> Any:
        return function(array, *arguments, **options)

    result = selected(make, a)
    return as_view(result, a, make) if isinstance(a, Recorded) else result


def _joined(function: Rule, arrays: Any, axis: Any = ...) -> Recorded:
    options = {} if axis is ... else {"axis": axis}
    return selected(lambda *parts: function(parts, **options), *arrays)


def _filled(function: Rule, a: Recorded, *arguments: Any, **options: Any) -> Any:
    """An array that can take recorded values, as one from np.zeros cannot."""
    value = function(a.value, *arguments, **options)
    return Recorded(a.tape, value, None) if value.dtype == float else value


_function: Any
for _function in (np.reshape, np.ravel, np.squeeze, np.expand_dims, np.atleast_1d, np.atleast_2d):
    FUNCTIONS[_function] = partial(_reshaped, _function)
for _function in (
    np.swapaxes, np.moveaxis, np.flip, np.flipud, np.fliplr, np.roll, np.tile, np.repeat, np.take,
    np.take_along_axis, np.delete, np.diag, np.diagonal, np.tril, np.triu, np.broadcast_to,
):  # fmt: skip
    FUNCTIONS[_function] = partial(_moved, _function)
for _function in (np.concatenate, np.stack, np.hstack, np.vstack, np.dstack, np.column_stack):
    FUNCTIONS[_function] = partial(_joined, _function)
for _function in (np.zeros_like, np.ones_like):
    FUNCTIONS[_function] = partial(_filled, _function)
FUNCTIONS[np.empty_like] = FUNCTIONS[np.zeros_like]


@implements(np.full_like)
def _full_like(a: Recorded, fill_value: Any) -> Any:
    return np.zeros_like(a) + fill_value


@implements(np.copy)
def _copy(a: Recorded, order: Any = "K") -> Recorded:
    return Recorded(a.tape, a.value.copy(order), Elementwise([(a.slot, a.shape, None)], a.shape))


@implements(np.append)
def _append(arr: Any, values: Any, axis: int | None = None) -> Recorded:
    return selected(partial(np.append, axis=axis), arr, values)


@implements(np.insert)
def _insert(arr: Any, obj: Any, values: Any, axis: int | None = None) -> Recorded:
    return selected(lambda into, new: np.insert(into, obj, new, axis), arr, values)


@implements(np.pad)
def _pad(array: Recorded, pad_width: Any, mode: str = "constant") -> Recorded:
    if mode not in ("constant", "edge", "wrap", "reflect", "symmetric"):
        array.tape.stop(f"np.pad with the mode {mode}")
    return _moved(np.pad, array, pad_width, mode)


@implements(np.split, np.array_split)
def _split(ary: Recorded, indices_or_sections: Any, axis: int = 0) -> list[Any]:
    pieces = np.array_split(np.arange(ary.shape[axis]), indices_or_sections)
    before = (slice(None),) * (axis % ary.ndim)
    return [ary[*before, slice(p[0], p[-1] + 1) if p.size else slice(0)] for p in pieces]


@implements(np.sort)
def _sort(a: Recorded, axis: int | None = -1) -> Recorded:
    return _moved(np.take_along_axis, a, np.argsort(a.value, axis), axis)


@implements(np.diff)
def _diff(a: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Any:
    _, (a, *ends) = operands(a, *(end for end in (prepend, append) if end is not None))
    axis %= np.ndim(a)
    if ends and n > 0:
        layer = (*a.shape[:axis], 1, *a.shape[axis + 1 :])
        ends = [end if np.ndim(end) else np.broadcast_to(end, layer) for end in ends]
        ends.insert(0 if prepend is None else 1, a)
        a = np.concatenate(ends, axis)
    before = (slice(None),) * axis
    for _step in range(n):
        a = a[*before, 1:] - a[*before, :-1]
    return a


def _astype(a: Recorded, dtype: Any, copy: bool = True) -> Any:
    if np.dtype(dtype).kind in "biu":
        return a.value.astype(dtype)
    if np.dtype(dtype) != float:
        a.tape.stop(f"a conversion to {np.dtype(dtype)}")
    return _copy(a) if copy else a


def _one_or_all(arguments: tuple[Any, ...]) -> Any:
    """Some methods take a tuple, or else its items."""
    return arguments[0] if len(arguments) == 1 and not np.isscalar(arguments[0]) else arguments


METHODS.update(
    getitem=_getitem,
    setitem=_setitem,
    astype=_astype,
    copy=lambda a, order="C": _copy(a, order),
    flatten=lambda a: _copy(a.ravel()),
    reshape=lambda a, *shape, **options: _reshaped(np.reshape, a, _one_or_all(shape), **options),
    transpose=lambda a, *axes: _transpose(a, _one_or_all(axes) if axes else None),
    clip=np.clip,
    conjugate=np.conjugate,
    conj=np.conjugate,
    item=lambda a: a.reshape(())[()],
    tolist=lambda a: [row.tolist() for row in a] if a.ndim else a[()],
)
