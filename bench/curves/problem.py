"""One random data set from a family, and the score of a set of parameters on it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from curves.axes import log_uniform
from curves.draw import Draw
from curves.families import FAMILIES, Family
from curves.formula import evaluate
from harness import Array

USUAL_ROWS = 5000
MOST_ROWS = 100_000
SHARE_OF_LARGE = 0.04


@dataclass(frozen=True)
class Problem:
    name: str
    family: Family
    x: Array
    y: Array
    truth: dict[str, float]

    @property
    def formula(self) -> str:
        return f"y ~ {self.family.expression}"

    def residuals(self, parameters: Mapping[str, float]) -> Array:
        return evaluate(self.family.expression, self.x, parameters) - self.y

    def rss(self, parameters: Mapping[str, float]) -> float:
        """Infinite where the model cannot be evaluated."""
        with np.errstate(all="ignore"):
            total = float(np.sum(self.residuals(parameters) ** 2))
        return total if math.isfinite(total) else math.inf

    def displaced(self, rng: np.random.Generator, share: float) -> dict[str, float]:
        """Each parameter is off by enough to change the curve by up to `share` of its spread.

        None is off by more than half of itself, so signs stay as they are.
        """
        curve = evaluate(self.family.expression, self.x, self.truth)
        spread = float(np.linalg.norm(curve - curve.mean()))

        def reach(name: str, direction: float) -> float:
            offset = direction * abs(self.truth[name]) / 2
            for _ in range(60):
                moved = self.truth | {name: self.truth[name] + offset}
                with np.errstate(all="ignore"):
                    change = np.linalg.norm(evaluate(self.family.expression, self.x, moved) - curve)
                if change <= share * spread:
                    break
                offset /= 2
            return offset

        return {
            name: value + rng.random() * reach(name, rng.choice([-1, 1]))
            for name, value in self.truth.items()
        }

    def write_csv(self, path: Path) -> None:
        rows = zip(self.x.tolist(), self.y.tolist(), strict=True)
        path.write_text("x,y\n" + "".join(f"{x!r},{y!r}\n" for x, y in rows))


def generate(seed: int, number: int) -> Problem:
    """The families take turns, and a problem does not depend on those before it."""
    rng = np.random.default_rng([seed, number])
    family = FAMILIES[number % len(FAMILIES)]
    # The square makes small data sets the commonest, as they are in practice.
    rows = round(family.least_rows * (USUAL_ROWS / family.least_rows) ** (rng.random() ** 2))
    if rng.random() < SHARE_OF_LARGE:
        rows = round(log_uniform(rng, USUAL_ROWS, MOST_ROWS))
    x = family.axis(rng, rows)
    truth = {name: float(value) for name, value in family.truth(Draw(rng, x)).items()}
    curve = evaluate(family.expression, x, truth)
    y = curve + rng.normal(scale=log_uniform(rng, 0.001, 0.1) * np.ptp(curve), size=rows)
    return Problem(f"{number:04}-{family.name.lower().replace(' ', '-')}", family, x, y, truth)
