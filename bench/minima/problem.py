"""A formula with a known minimum, and helpers that write long formulas."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

OPEN = (-math.inf, math.inf)


@dataclass(frozen=True)
class Problem:
    name: str
    formula: str
    start: dict[str, float]
    minimum: float
    bounds: dict[str, tuple[float, float]] = field(default_factory=dict)
    tolerance: float = 1e-6  # A run within this of the minimum has solved the problem.

    @property
    def box(self) -> list[tuple[float, float]]:
        """The bounds of every variable, in the order of `start`."""
        return [self.bounds.get(name, OPEN) for name in self.start]


def total(terms: Iterable[str]) -> str:
    return f"({' + '.join(terms)})"


def numbered(values: Iterable[float], prefix: str = "x") -> dict[str, float]:
    """Names the values x1, x2 and so on."""
    return {f"{prefix}{i}": value for i, value in enumerate(values, 1)}
