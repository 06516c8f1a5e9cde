"""Rounds off the kinks of abs, maximum, minimum and sqrt, for a minimum that lies on many of them.

The rounding is Huber's parabola. Its slope is linear, so differences of the gradient are exact.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from talweg._autodiff.recorded import Rule, operands, tape_of


class Rounding:
    """The first recording that uses it notes the size of each kink's argument, in their order.

    Later ones round each kink over `share` of that size.
    """

    def __init__(self, share: float) -> None:
        self._share = share
        self._sizes: list[float] = []

    @property
    def has_kinks(self) -> bool:
        return any(self._sizes)

    def width(self, number: int, argument: Any) -> float:
        if number == len(self._sizes):
            size = np.abs(argument)
            self._sizes.append(float(np.max(size, where=np.isfinite(size), initial=0)))
        return self._share * self._sizes[number]


def _absolute(u: Any) -> Any:
    width = u.tape.width_of_kink(u.value)
    return np.where(np.abs(u.value) < width, (u * u / width + width) / 2, u * np.sign(u.value))


def _extreme(side: int, a: Any, b: Any) -> Any:
    gap = a - b
    if not np.isfinite(gap.value).all():
        return np.where(side * gap.value > 0, a, b)
    return (a + b + side * _absolute(gap)) / 2


def rounded_root(square: Any) -> Any:
    width = square.tape.width_of_kink(np.sqrt(square.value))
    return np.where(square.value < width * width, (square / width + width) / 2, square**0.5)


ROUNDED: dict[str, Rule] = {
    "absolute": _absolute,
    "fabs": _absolute,
    "maximum": lambda a, b: _extreme(1, a, b),
    "minimum": lambda a, b: _extreme(-1, a, b),
    "sqrt": rounded_root,
}


def rounded_on_request(exact: Rule, rounded: Rule) -> Callable[..., Any]:
    def rule(function: Rule, *given: Any) -> Any:
        tape = tape_of(given)
        if tape is None or tape.rounding is None:
            return exact(function, *given)
        return rounded(*operands(*given)[1])

    return rule
