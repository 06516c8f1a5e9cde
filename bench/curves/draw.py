"""Random true parameters, in the units of one data set."""

import numpy as np
from numpy.random import Generator

from curves.axes import log_uniform
from harness import Array


class Draw:
    """Each method returns a new random value. Limits along x are fractions of its span."""

    def __init__(self, rng: Generator, x: Array) -> None:
        self.rng = rng
        self.x = x
        self.span = float(x[-1] - x[0])
        self.y_unit = log_uniform(rng, 1e-12, 1e12) if rng.random() < 0.7 else 10.0

    def number(self, low: float, high: float) -> float:
        return log_uniform(self.rng, low, high)

    def sign(self) -> float:
        return float(self.rng.choice([-1, 1]))

    def height(self) -> float:
        return self.y_unit * self.number(0.3, 1)

    def signed_height(self) -> float:
        return self.sign() * self.height()

    def baseline(self) -> float:
        return self.sign() * self.y_unit * self.number(0.03, 30)

    def slope(self) -> float:
        return self.signed_height() / self.span

    def place(self, low: float = 0.2, high: float = 0.8) -> float:
        return float(self.x[0] + self.span * self.rng.uniform(low, high))

    def quantile(self, low: float = 0.25, high: float = 0.75) -> float:
        return float(np.quantile(self.x, self.rng.uniform(low, high)))

    def width(self, low: float, high: float) -> float:
        return self.span * self.number(low, high)

    def rate(self, low: float, high: float) -> float:
        return self.number(low, high) / self.span

    def frequency(self) -> float:
        """From one cycle in all to five rows a cycle, and at most 200 cycles."""
        return self.rate(1, min(len(self.x) / 5, 200))

    def angular_frequency(self) -> float:
        return 2 * np.pi * self.frequency()

    def phase(self) -> float:
        return self.rng.uniform(-np.pi, np.pi)

    def peaks(self, count: int, low: float, high: float) -> dict[str, float]:
        """Heights a1..., centres m1... and widths s1..., with `low` to `high` widths between."""
        gaps = self.rng.uniform(low, high, count - 1)
        offsets = np.concatenate([[0], np.cumsum(gaps)]) - gaps.sum() / 2
        width = self.width(0.35, 0.8) / (gaps.sum() + 6)
        middle = self.place(0.4, 0.6)
        values = {}
        for number, offset in enumerate(offsets, 1):
            values[f"a{number}"] = self.height()
            values[f"m{number}"] = middle + width * float(offset)
            values[f"s{number}"] = width * self.number(0.7, 1.3)
        return values
