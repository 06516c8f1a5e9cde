"""The record of one call, and the forward and reverse sweeps over it."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn, Protocol

import numpy as np

Shape = tuple[int, ...]
LinearMap = Callable[[Any], Any]

# A constant of up to this many numbers is copied in a few microseconds.
LARGEST_COPIED = 1 << 14
# Of a larger one, this many are compared afterwards, which takes as long.
WATCHED_NUMBERS = 64
# An entry takes some hundred bytes, beside its arrays.
MOST_ENTRIES = 1_000_000


class Untraceable(BaseException):
    """Its text names what stopped a trace. A function's own `except Exception` must not see it."""


class Sweep:
    """The derivative so far for each place on the tape, or None for zero."""

    def __init__(self, size: int, *, zero_cancels: bool) -> None:
        self.values: list[Any] = [None] * size
        self.zero_cancels = zero_cancels
        self._owned: set[int] = set()

    def add(self, slot: int, part: Any) -> None:
        known = self.values[slot]
        if known is None:
            self.values[slot] = part
        elif slot in self._owned:
            known += part
        else:
            self.values[slot] = known + part

    def writable(self, slot: int, shape: Shape) -> Any:
        """An array that nothing else refers to, so that a loop over its elements stays linear."""
        if slot not in self._owned:
            known = self.values[slot]
            self.values[slot] = np.zeros(shape) if known is None else np.array(known)
            self._owned.add(slot)
        return self.values[slot]

    def hand_over(self, slot: int, array: Any) -> None:
        """As `add`, for an array that nothing else refers to."""
        if self.values[slot] is None:
            self._owned.add(slot)
            self.values[slot] = array
        else:
            self.add(slot, array)

    def times(self, derivative: Any, factor: Any) -> Any:
        """A branch that is not taken may hold an infinite or undefined slope."""
        if self.zero_cancels:
            return np.where((derivative == 0) | (factor == 0), 0.0, derivative * factor)
        return derivative * factor


class Entry(Protocol):
    """The derivative of one operation."""

    def push(self, tangents: Sweep) -> Any:
        """The tangent of its result, or None."""

    def pull(self, adjoints: Sweep, slot: int) -> None:
        """Adds the adjoint of its result, which is at `slot`, to those of its operands."""


def _sample_of(array: Any) -> bytes:
    return bytes(array.flat[:: 1 + array.size // WATCHED_NUMBERS].tobytes())


class Tape:
    """`rounding` gives the width for a kink from its number and its argument."""

    def __init__(self, rounding: Callable[[int, Any], float] | None = None) -> None:
        self.rounding = rounding
        self._kinks = 0
        self.entries: list[Entry | None] = []
        self.is_open = True
        self.stopped_by: str | None = None
        self.printed: set[int] = set()  # The slots that were turned into text.
        self.split: set[int] = set()  # Those that were turned into arrays of objects.
        self._limit = MOST_ENTRIES
        self._limited_by = f"more than {MOST_ENTRIES:,} operations"
        self._locked: list[np.ndarray[Any, Any]] = []
        self._samples: list[tuple[Any, bytes]] = []

    def add(self, entry: Entry | None) -> int:
        """Gives its slot. None stands for a variable or a constant."""
        slot = len(self.entries)
        if slot >= self._limit:
            self.stop(self._limited_by)
        self.entries.append(entry)
        return slot

    def width_of_kink(self, argument: Any) -> float:
        assert self.rounding is not None
        self._kinks += 1
        return self.rounding(self._kinks - 1, argument)

    def allow_only(self, more_entries: int, reason: str) -> None:
        if len(self.entries) + more_entries < self._limit:
            self._limit, self._limited_by = len(self.entries) + more_entries, reason

    def stop(self, operation: str) -> NoReturn:
        """The reason is kept, in case the function catches the exception."""
        self.stopped_by = self.stopped_by or operation
        raise Untraceable(self.stopped_by)

    def keep(self, constant: Any) -> Any:
        """The constant as it is now, though the function may go on to reuse its memory."""
        if not isinstance(constant, np.ndarray) or not self.is_open:
            return constant
        if constant.size <= LARGEST_COPIED:
            return constant.copy()
        # A write to a large one raises an exception, which ends the trace. One through a view that
        # was made before does not, so a sample of its numbers is watched too.
        self._samples.append((constant, _sample_of(constant)))
        for array in (constant.base, constant):
            if isinstance(array, np.ndarray) and array.flags.writeable:
                array.flags.writeable = False
                self._locked.append(array)
        return constant

    def close(self) -> list[Entry | None]:
        """Gives up the entries, so that an array which the function has kept does not hold them."""
        self.is_open = False
        if any(_sample_of(constant) != sample for constant, sample in self._samples):
            self.stopped_by = self.stopped_by or "a write to a large array that is still needed"
        self._samples = []
        # A view can be unlocked only after its base.
        for array in sorted(self._locked, key=lambda array: array.base is not None):
            array.flags.writeable = True
        entries, self.entries, self._locked = self.entries, [], []
        return entries


def sweep_back(entries: Sequence[Entry | None], output: int, seed: Any, adjoints: Sweep) -> None:
    adjoints.values[output] = seed
    for slot in range(output, -1, -1):
        entry = entries[slot]
        if entry is not None and adjoints.values[slot] is not None:
            entry.pull(adjoints, slot)
            adjoints.values[slot] = None


def sweep_forward(entries: Sequence[Entry | None], output: int, tangents: Sweep) -> None:
    for slot, entry in enumerate(entries[: output + 1]):
        if entry is not None:
            tangents.values[slot] = entry.push(tangents)
