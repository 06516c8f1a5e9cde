"""One recorded call of a function, and the derivatives that follow from it."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from talweg._autodiff.kinks import Rounding
from talweg._autodiff.recorded import Recorded, operand, value_of
from talweg._autodiff.special_functions import redirected
from talweg._autodiff.tape import Sweep, Tape, Untraceable, sweep_back, sweep_forward
from talweg._data import Array


class Recording:
    """Calls `function` with a list of arrays that stand for `variables`.

    Raises:
        Untraceable: If the function does what cannot be recorded, or raises an exception itself. A
            real fault shows again in a plain call.
    """

    def __init__(
        self,
        function: Callable[[list[Any]], Any],
        variables: Sequence[Any],
        rounding: Rounding | None = None,
    ) -> None:
        tape = Tape(rounding.width if rounding else None)
        self._shapes = [variable.shape for variable in variables]
        try:
            with np.errstate(all="ignore"), redirected():
                result = operand(tape, function([Recorded(tape, v, None) for v in variables]))
        except Exception as error:
            raise Untraceable(tape.stopped_by or f"{type(error).__name__}: {error}") from None
        finally:
            self._entries = tape.close()
        self._output = result.slot if isinstance(result, Recorded) else None
        if tape.stopped_by:
            raise Untraceable(tape.stopped_by)
        if tape.printed - {self._output}:
            raise Untraceable("printing or formatting a value other than the result")
        if np.asarray(value_of(result)).dtype.kind not in "biuf":
            raise Untraceable("a result that is no real number")
        self.value: Array = np.asarray(value_of(result), float)

    @property
    def is_constant(self) -> bool:
        return self._output is None

    def value_and_gradient(self) -> Array:
        """In one flat array, as the core takes them."""
        if self.value.size != 1:
            raise ValueError("the function must return one number")
        return np.concatenate([self.value, self.row(0)], axis=None)

    def jacobian(self) -> Array:
        """It sweeps once for each output or once for each variable, whichever are fewer."""
        size = sum(map(math.prod, self._shapes))
        if self.value.size <= size:
            return np.array([self.row(row) for row in range(self.value.size)])
        return np.array([self.column(column) for column in range(size)]).T

    def row(self, output: int) -> Array:
        return self._sweep(self._row, output)

    def column(self, variable: int) -> Array:
        return self.along(_unit((sum(map(math.prod, self._shapes)),), variable))

    def along(self, direction: Array) -> Array:
        """The Jacobian times a flat vector."""
        return self._sweep(self._along, direction)

    def _sweep(self, sweep: Callable[[Any, Sweep], Array], seed: Any) -> Array:
        """Testing every product for a zero is slow, so it is done only after a NaN has come up."""
        with np.errstate(all="ignore"):
            slopes = sweep(seed, Sweep(len(self._entries), zero_cancels=False))
            if math.isnan(slopes.sum()):
                return sweep(seed, Sweep(len(self._entries), zero_cancels=True))
        return slopes

    def _row(self, row: int, adjoints: Sweep) -> Array:
        if self._output is not None:
            sweep_back(self._entries, self._output, _unit(self.value.shape, row), adjoints)
        parts = zip(adjoints.values, self._shapes, strict=False)
        return np.concatenate([np.zeros(s) if a is None else a for a, s in parts], axis=None)

    def _along(self, direction: Array, tangents: Sweep) -> Array:
        for slot, shape in enumerate(self._shapes):
            own, direction = direction[: math.prod(shape)], direction[math.prod(shape) :]
            if own.any():
                tangents.values[slot] = own.reshape(shape)
        if self._output is not None:
            sweep_forward(self._entries, self._output, tangents)
            if tangents.values[self._output] is not None:
                return np.ravel(tangents.values[self._output])
        return np.zeros(self.value.size)


def _unit(shape: tuple[int, ...], place: int) -> Any:
    unit = np.zeros(shape)
    unit.flat[place] = 1
    return unit[()]
