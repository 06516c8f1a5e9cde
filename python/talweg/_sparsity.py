"""A sparse Jacobian from a few directional derivatives (Curtis, Powell and Reid, 1974)."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from talweg._data import Array

Integers = NDArray[np.int64]
# Gives the derivatives of all the outputs as some variables move together, each by its weight.
Along = Callable[[Array], Array]

STEP = 6e-6  # Of a variable's size. The cube root of epsilon suits a difference of second order.
MOST_MISMATCH = 1e-3  # Of the largest slope along a direction: far above a difference's error.
MOST_SUSPECTS = 8  # Rows that are checked one by one, at two calls each.


class SparseRows(NamedTuple):
    """A matrix in compressed rows."""

    starts: Integers
    columns: Integers
    entries: Array
    width: int

    @staticmethod
    def of(matrix: Any, shape: tuple[int, int], what: str) -> "SparseRows":
        """The entries of an array that are not zero, or those of one of SciPy's sparse matrices."""
        if hasattr(matrix, "tocsr"):
            compressed = matrix.tocsr(copy=True)
            compressed.sum_duplicates()
            starts, columns, entries = compressed.indptr, compressed.indices, compressed.data
        else:
            matrix = np.atleast_2d(matrix)
            rows, columns = np.nonzero(matrix)
            starts, entries = (
                np.searchsorted(rows, np.arange(len(matrix) + 1)),
                matrix[rows, columns],
            )
        if matrix.shape != shape:
            raise ValueError(f"{what} has the shape {matrix.shape}, but must have {shape}")
        return SparseRows(
            starts.astype(np.int64), columns.astype(np.int64), entries.astype(float), shape[1]
        )

    @property
    def height(self) -> int:
        return self.starts.size - 1

    def row_of_each(self) -> Integers:
        return np.repeat(np.arange(self.height), np.diff(self.starts))

    def times(self, vector: Array) -> Array:
        products = self.entries * vector[self.columns]
        return np.bincount(self.row_of_each(), products, self.height).astype(float)

    def transposed_times(self, vector: Array) -> Array:
        products = self.entries * vector[self.row_of_each()]
        return np.bincount(self.columns, products, self.width).astype(float)

    def to_scipy(self) -> Any:
        from scipy.sparse import csr_array  # The package does not need SciPy.

        return csr_array((self.entries, self.columns, self.starts), (self.height, self.width))


class Pattern:
    """The entries of a Jacobian that may not be zero."""

    def __init__(self, marks: SparseRows) -> None:
        self._marks, self._rows = marks, marks.row_of_each()

    @cached_property
    def _groups(self) -> Integers:
        """For each column, the first group in which no column shares a row with it."""
        order = np.argsort(self._marks.columns, kind="stable")
        starts = np.searchsorted(self._marks.columns[order], np.arange(self._marks.width + 1))
        rows_by_column = self._rows[order].tolist()
        groups_in_row = [0] * self._marks.height  # As the bits of a number.
        groups = []
        for first, end in zip(starts[:-1].tolist(), starts[1:].tolist(), strict=True):
            taken = 0
            for row in rows_by_column[first:end]:
                taken |= groups_in_row[row]
            lowest_free = ~taken & (taken + 1)
            for row in rows_by_column[first:end]:
                groups_in_row[row] |= lowest_free
            groups.append(lowest_free.bit_length() - 1)
        return np.array(groups, np.int64)

    def jacobian(self, along: Along, weights: Array) -> SparseRows:
        entries = np.empty(self._rows.size)
        group_of_entry = self._groups[self._marks.columns]
        for group in range(self._groups.max() + 1):
            own = np.flatnonzero(group_of_entry == group)
            slopes = along(np.where(self._groups == group, weights, 0.0))
            entries[own] = slopes[self._rows[own]] / weights[self._marks.columns[own]]
        return self._marks._replace(entries=entries)

    def check(self, along: Along, weights: Array) -> None:
        """An entry that the pattern lacks would lead to a wrong minimum, with no sign of it."""
        direction = weights * np.random.default_rng(0).uniform(0.25, 1, weights.size)
        found = self.jacobian(along, weights)
        slopes = along(direction)
        mismatch = abs(found.times(direction) - slopes)
        sizes = found._replace(entries=abs(found.entries)).times(abs(direction)) + abs(slopes)
        allowed = MOST_MISMATCH * (sizes + MOST_MISMATCH * np.nanmax(sizes))
        # Rounding and curvature cause a mismatch too, but cannot move a row whose variables stay.
        suspects = np.flatnonzero(mismatch > allowed)
        for row in suspects[np.argsort(-mismatch[suspects])[:MOST_SUSPECTS]]:
            others = direction.copy()
            others[self._marks.columns[self._rows == row]] = 0
            # The other half of the mismatch may be the differences' error.
            if abs(along(others)[row]) > allowed[row] / 2:
                raise ValueError(
                    f"residual {row} depends on a variable that jac_sparsity leaves out"
                )


def differences_at(
    values: Callable[[Array], Array], x: Array, start: Array, lower: Array, upper: Array
) -> tuple[Along, Array]:
    """Differences of second order, and the steps to take them with. No bound is crossed."""
    # A variable that nears zero keeps the size of its start, as in a dense Jacobian.
    steps = STEP * np.maximum(abs(x), np.where(start == 0, 1, np.minimum(abs(start), 1)))
    is_central = ((x - steps >= lower) & (x + steps <= upper)).all()
    if is_central:
        return lambda move: (values(x + move) - values(x - move)) / 2, (x + steps) - x
    up, down = upper - x, x - lower
    steps = np.minimum(steps, np.maximum(up, down) / 2) * np.where(up >= down, 1, -1)
    here = values(x)

    def one_sided(move: Array) -> Array:
        near, far = (values(np.clip(x + times * move, lower, upper)) - here for times in (1, 2))
        return 2 * near - far / 2

    return one_sided, np.where(steps == 0, STEP, (x + steps) - x)
