"""A function's variables in the user's own shape, and as the flat array that the core sees."""

import inspect
import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from talweg._data import Array, floats


class Variables:
    """A number, an array, or dicts, lists and tuples of these, nested to any depth.

    A list that NumPy could turn into one array is that array.
    """

    def __init__(self, start: Any, what: str) -> None:
        self._model = _with_arrays(start, what)
        leaves = dict(_leaves(self._model, ""))
        self._paths, self._shapes = list(leaves), [leaf.shape for leaf in leaves.values()]
        self._ends = list(itertools.accumulate(math.prod(shape) for shape in self._shapes))
        if not self._ends or self._ends[-1] == 0:
            raise ValueError(f"{what} has no numbers")
        self.start: Array = np.concatenate(list(leaves.values()), axis=None)

    @property
    def is_dict(self) -> bool:
        return isinstance(self._model, dict)

    @property
    def is_all_numbers(self) -> bool:
        return not any(self._shapes)

    def names(self) -> list[str]:
        """x0, x1, ... for one array, or else such as `rate` and `W[3]`, counted row by row."""
        if isinstance(self._model, np.ndarray):
            return [f"x{index}" for index in range(self.start.size)]
        return [
            f"{path}[{index}]" if shape else path
            for path, shape in zip(self._paths, self._shapes, strict=True)
            for index in range(math.prod(shape))
        ]

    def split(self, flat: Any) -> list[Any]:
        """An array or a number for each leaf. They are views of `flat`."""
        places = zip([0, *self._ends], self._ends, self._shapes, strict=False)
        return [flat[first:last].reshape(shape)[()] for first, last, shape in places]

    def assemble(self, leaves: Sequence[Any]) -> Any:
        return _rebuilt(self._model, iter(leaves))

    def shaped(self, flat: Array) -> Any:
        if isinstance(self._model, np.ndarray):
            return flat.reshape(self._model.shape)
        return self.assemble(self.split(flat))

    def flattened(self, values: Any, what: str) -> Array:
        """For values in the shape of the variables, or already flat."""
        if isinstance(self._model, np.ndarray) or isinstance(values, np.ndarray):
            return floats(values, what).ravel()
        leaves = dict(_leaves(_with_arrays(values, what), ""))
        paths = self._paths if set(leaves) == set(self._paths) else leaves
        return np.concatenate([leaves[path] for path in paths], axis=None)

    def limits(self, bounds: Any) -> tuple[Array, Array]:
        """From one pair, a pair for each variable, SciPy's Bounds, or a dict of pairs by key."""
        lower, upper = np.full(self.start.size, math.nan), np.full(self.start.size, math.nan)
        if isinstance(bounds, Mapping):
            if unknown := set(map(str, bounds)) - set(self._paths):
                raise ValueError(f"{sorted(unknown)} have bounds but no start")
            places = dict(zip(self._paths, self.split(np.arange(self.start.size)), strict=True))
            for key, (low, high) in bounds.items():
                lower[places[str(key)]] = floats(low, "bounds")
                upper[places[str(key)]] = floats(high, "bounds")
        elif bounds is not None:
            if hasattr(bounds, "lb"):
                bounds = np.stack(np.broadcast_arrays(bounds.lb, bounds.ub), axis=-1).reshape(-1, 2)
            pairs = floats(bounds, "bounds")
            if pairs.shape not in ((2,), (1, 2), (self.start.size, 2)):
                raise ValueError("bounds must be one pair (low, high), or one for each variable")
            lower[:], upper[:] = pairs.T
        return np.where(np.isnan(lower), -math.inf, lower), np.where(
            np.isnan(upper), math.inf, upper
        )

    def takes_keywords(self, function: Callable[..., Any], extra: int = 0) -> bool:
        """Whether a dict's entries are the function's arguments, and not the dict itself."""
        if not self.is_dict or extra > 0:
            return False
        try:
            inspect.signature(function).bind(**self._model)
        except (TypeError, ValueError):
            return False
        return True


def _with_arrays(values: Any, what: str) -> Any:
    if isinstance(values, Mapping):
        return {key: _with_arrays(item, what) for key, item in values.items()}
    if isinstance(values, list | tuple) and not all(map(np.isscalar, values)):
        items = [_with_arrays(item, what) for item in values]
        shapes = {item.shape if isinstance(item, np.ndarray) else None for item in items}
        if len(shapes) > 1 or None in shapes:
            return items if isinstance(values, list) else tuple(items)
        return np.stack(items)
    return floats(values, what)


def _leaves(model: Any, path: str) -> Iterator[tuple[str, Array]]:
    if isinstance(model, np.ndarray):
        yield path, model
        return
    for key, item in model.items() if isinstance(model, dict) else enumerate(model):
        is_name = isinstance(model, dict) and not path
        yield from _leaves(item, str(key) if is_name else f"{path or 'x'}[{key}]")


def _rebuilt(model: Any, leaves: Iterator[Any]) -> Any:
    if isinstance(model, np.ndarray):
        return next(leaves)
    if isinstance(model, dict):
        return {key: _rebuilt(item, leaves) for key, item in model.items()}
    return type(model)(_rebuilt(item, leaves) for item in model)
