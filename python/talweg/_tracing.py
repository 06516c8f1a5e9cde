"""Whether a function's slopes come from its trace, and the fall back on differences."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from talweg._autodiff import Recording, Untraceable
from talweg._data import Array
from talweg._function import UserFunction

Solved = TypeVar("Solved")


class Tracing:
    def __init__(self, function: UserFunction, *, has_jac: bool) -> None:
        self._function = function
        self.derivatives = "supplied" if has_jac else "traced"
        self.stopped_by: str | None = None

    @property
    def is_on(self) -> bool:
        return self.derivatives == "traced"

    @property
    def has_slopes(self) -> bool:
        return self.derivatives != "finite differences"

    def solve(self, first_slopes: Callable[[], Array], solve: Callable[[], Solved]) -> Solved:
        """If the trace stops, at the start or later, this begins again with differences."""
        if self.is_on:
            try:
                if not np.isfinite(first_slopes()).all():
                    raise Untraceable("a slope that is not finite at the start")
                return solve()
            except Untraceable as stop:
                self.derivatives, self.stopped_by = "finite differences", str(stop)
        return solve()

    def slopes(
        self, x: Array, args: tuple[Any, ...] | None, sweep: Callable[[Recording], Solved]
    ) -> Solved:
        try:
            return sweep(self._function.record(x, args))
        except Untraceable:
            self._function(x, args)  # If the fault is the function's own, this raises it.
            raise
