"""The kinds of entry on a tape. Every operation's derivative is one of these."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from talweg._autodiff.tape import LinearMap, Shape, Sweep


def unbroadcast(adjoint: Any, shape: Shape) -> Any:
    """The transpose of broadcasting from `shape`: a sum over the axes that grew."""
    if adjoint.shape == shape:
        return adjoint
    added = adjoint.ndim - len(shape)
    if adjoint.ndim == 2 and shape == adjoint.shape[1:]:
        return np.ones(len(adjoint)) @ adjoint  # For a bias, several times as fast as a sum.
    grown = [added + axis for axis, length in enumerate(shape) if length == 1]
    return adjoint.sum(axis=(*range(added), *grown)).reshape(shape)


def _total(parts: list[Any]) -> Any:
    return sum(parts[1:], parts[0]) if parts else None


@dataclass(slots=True)
class Elementwise:
    """For each operand: its slot, its shape, and the partial derivative by it, or None for 1."""

    operands: Sequence[tuple[int, Shape, Any]]
    shape: Shape

    def push(self, tangents: Sweep) -> Any:
        parts = [
            tangent if factor is None else tangents.times(tangent, factor)
            for slot, _, factor in self.operands
            if (tangent := tangents.values[slot]) is not None
        ]
        total = _total(parts)
        is_whole = total is None or total.shape == self.shape
        return total if is_whole else np.broadcast_to(total, self.shape)

    def pull(self, adjoints: Sweep, slot: int) -> None:
        adjoint = adjoints.values[slot]
        for operand, shape, factor in self.operands:
            part = adjoint if factor is None else adjoints.times(adjoint, factor)
            adjoints.add(operand, unbroadcast(part, shape))


@dataclass(slots=True)
class Linear:
    """For each operand: its slot, the derivative by it as a map, and that map's transpose."""

    operands: Sequence[tuple[int, LinearMap, LinearMap]]

    def push(self, tangents: Sweep) -> Any:
        return _total(
            [
                forward(tangents.values[slot])
                for slot, forward, _ in self.operands
                if tangents.values[slot] is not None
            ]
        )

    def pull(self, adjoints: Sweep, slot: int) -> None:
        for operand, _, backward in self.operands:
            adjoints.add(operand, backward(adjoints.values[slot]))


@dataclass(slots=True)
class Reduction:
    """Over `axes`, with the partial derivative by each element, or None for 1."""

    operand: int
    operand_shape: Shape
    axes: tuple[int, ...]
    weights: Any
    shape: Shape

    def push(self, tangents: Sweep) -> Any:
        tangent = tangents.values[self.operand]
        if tangent is None:
            return None
        terms = tangent if self.weights is None else tangents.times(tangent, self.weights)
        return terms.sum(axis=self.axes).reshape(self.shape)

    def pull(self, adjoints: Sweep, slot: int) -> None:
        kept = [1 if axis in self.axes else n for axis, n in enumerate(self.operand_shape)]
        part = adjoints.values[slot].reshape(kept)
        if self.weights is not None:
            part = adjoints.times(part, self.weights)
        if part.shape != self.operand_shape:
            part = np.broadcast_to(part, self.operand_shape)
        adjoints.add(self.operand, part)


@dataclass(slots=True)
class Indexing:
    """`operand[key]`. Only index arrays can name an element twice."""

    operand: int
    operand_shape: Shape
    key: Any
    may_repeat: bool

    def push(self, tangents: Sweep) -> Any:
        tangent = tangents.values[self.operand]
        return None if tangent is None else tangent[self.key]

    def pull(self, adjoints: Sweep, slot: int) -> None:
        total = adjoints.writable(self.operand, self.operand_shape)
        if self.may_repeat:
            np.add.at(total, self.key, adjoints.values[slot])
        else:
            total[self.key] += adjoints.values[slot]


@dataclass(slots=True)
class Assignment:
    """`target[key] = source`, where the key names no element twice. A constant source is None."""

    target: int
    shape: Shape
    key: Any
    source: int | None
    source_shape: Shape

    def push(self, tangents: Sweep) -> Any:
        before = tangents.values[self.target]
        written = None if self.source is None else tangents.values[self.source]
        after = np.zeros(self.shape) if before is None else np.array(before)
        after[self.key] = 0 if written is None else written
        return after

    def pull(self, adjoints: Sweep, slot: int) -> None:
        adjoint = adjoints.writable(slot, self.shape)
        if self.source is not None:
            # The source may have more axes than its place, if they have length 1.
            written = np.array(adjoint[self.key], ndmin=len(self.source_shape))
            adjoints.add(self.source, unbroadcast(written, self.source_shape))
        adjoint[self.key] = 0
        adjoints.hand_over(self.target, adjoint)


@dataclass(slots=True)
class Selection:
    """Each element of the result is one of the operands', which are numbered in turn from 1.

    `numbers` says which, with 0 for a constant.
    """

    operands: Sequence[tuple[int, Shape]]
    numbers: Any

    def push(self, tangents: Sweep) -> Any:
        parts = [
            np.zeros(shape) if tangents.values[slot] is None else tangents.values[slot]
            for slot, shape in self.operands
        ]
        return np.concatenate([0.0, *parts], axis=None)[self.numbers]

    def pull(self, adjoints: Sweep, slot: int) -> None:
        sizes = [math.prod(shape) for _, shape in self.operands]
        totals = np.bincount(self.numbers.ravel(), adjoints.values[slot].ravel(), 1 + sum(sizes))
        first = 1
        for (operand, shape), size in zip(self.operands, sizes, strict=True):
            adjoints.add(operand, totals[first : first + size].reshape(shape))
            first += size
