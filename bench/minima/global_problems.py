"""Problems with many minima in a box. The lowest is known by construction, and is off centre."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from minima.problem import Problem, numbered, total

TOLERANCE = 1e-4


def boxed(name: str, formula: str, size: int, low: float, high: float, minimum: float) -> Problem:
    centre = numbered([(low + high) / 2] * size)
    return Problem(name, formula, centre, minimum, dict.fromkeys(centre, (low, high)), TOLERANCE)


def shifted(size: int, reach: float) -> list[str]:
    """Coordinates whose origin is an irregular point within `reach` of 0 on each axis."""
    return [f"(x{i} - {reach * math.sin(2.4 * i):.3f})" for i in range(1, size + 1)]


def rotated(axes: list[str]) -> list[str]:
    """The coordinates in an orthonormal basis (a cosine transform) that mixes all of them."""
    n = len(axes)

    def weight(i: int, j: int) -> float:
        return math.sqrt(2 / n) * math.cos(math.pi * (i + 0.5) * (j + 0.5) / n)

    return [total(f"{weight(i, j):.6f}*{z}" for j, z in enumerate(axes)) for i in range(n)]


def egg_box(axes: list[str]) -> str:
    """Rastrigin's form: a bowl under a grid of dips. Zero only at the origin."""
    return total(f"{z}^2 + 6*(1 - cos(5*{z}))" for z in axes)


def funnel(axes: list[str]) -> str:
    """A rippled plain with one funnel. Zero only at the origin."""
    squares = total(f"{z}^2" for z in axes)
    ripples = total(f"sin(2*{z})^2" for z in axes)
    return f"10*{squares}/(20 + {squares}) + {ripples}/2"


def constructed() -> Iterator[Problem]:
    """Sums of terms that are never negative, and vanish together."""
    yield boxed("egg_box_2", egg_box(shifted(2, 4)), 2, -6, 6, 0)
    yield boxed("egg_box_8", egg_box(shifted(8, 4)), 8, -6, 6, 0)
    yield boxed("egg_box_rotated_4", egg_box(rotated(shifted(4, 4))), 4, -6, 6, 0)
    yield boxed("funnel_6", funnel(shifted(6, 9)), 6, -15, 15, 0)
    yield boxed("funnel_rotated_4", funnel(rotated(shifted(4, 9))), 4, -15, 15, 0)

    square = total(f"{z}^2" for z in shifted(3, 6))
    yield boxed("rings_3", f"1 - cos(3*sqrt(1 + {square}) - 3) + {square}/50", 3, -10, 10, 0)
    creases = total(f"abs({z})/3 + abs(sin(2*{z}))" for z in rotated(shifted(3, 5)))
    yield boxed("creases_rotated_3", creases, 3, -8, 8, 0)
    wells = total(f"({z}^2 - 4)^2 + ({z} - 2)^2/8" for z in rotated(shifted(6, 0.5)))
    yield boxed("double_wells_rotated_6", wells, 6, -6, 6, 0)

    # The wide, shallow basin is a decoy.
    decoy = "(1 + ((x1 + 4)^2 + (x2 + 3)^2)/40)"
    yield boxed("decoy_2", f"{decoy}*(1 - exp(-4*((x1 - 6.1)^2 + (x2 - 7.3)^2)))", 2, -10, 10, 0)
    pits = [
        total(f"(x{i} - {4 * math.sin(1.7 * i * k + k):.2f})^2" for i in range(1, 5))
        for k in range(1, 8)
    ]
    walls = "*".join(f"({k / 10} + {pit})/(1 + {pit})" for k, pit in enumerate(pits))
    yield boxed("seven_pits_4", walls, 4, -5, 5, 0)

    times = [round(0.37 * k + 0.1 * math.sin(k), 2) for k in range(1, 17)]
    heard = {t: math.sin(7.3 * t) + 0.6 * math.sin(2.9 * t + 1) for t in times}
    tones = (f"(sin(x1*{t}) + 0.6*sin(x2*{t} + x3) - {y})^2" for t, y in heard.items())
    yield boxed("two_tones_3", total(tones), 3, 0, 12, 0)

    # Four points on a line, to be placed from their distances to each other and to 0 and 1.
    places = {"0": 0.0, "1": 1.0} | numbered([-3.1, 2.2, 4.5, -0.7])
    gaps = (
        f"(abs({a} - {b}) - {abs(places[a] - places[b]):.1f})^2" for a, b in combinations(places, 2)
    )
    yield boxed("points_on_a_line_4", total(gaps), 4, -6, 6, 0)


def derived() -> Iterator[Problem]:
    """Minima that follow from a bound on each term."""
    # Each term is lowest at the upper bound, where its cosine is 1 and its amplitude greatest.
    growing = total(f"-x{i}*cos({i + 2}*(x{i} - 10))" for i in range(1, 6))
    yield boxed("corner_5", growing, 5, 0, 10, -50)

    a, b, c = "(x1/1e-6 - 2.7)", "(x2 - 1.3)", "(x3/1e6 - 4.1)"
    yield replace(
        boxed("mixed_units_3", egg_box(rotated([a, b, c])), 3, -6, 6, 0),
        bounds={"x1": (-6e-6, 6e-6), "x2": (-6, 6), "x3": (-6e6, 6e6)},
    )

    # Five points in a unit square are furthest apart at its corners and centre.
    apart = (f"(x{i} - x{j})^2 + (x{i + 5} - x{j + 5})^2" for i, j in combinations(range(1, 6), 2))
    yield boxed("packing_10", f"-min({', '.join(apart)})", 10, 0, 1, -0.5)


def from_random_start(problem: Problem, seed: int) -> Problem:
    point = np.random.default_rng(1000 + seed).uniform(*zip(*problem.box, strict=True))
    return replace(problem, start=numbered(point.tolist()))


PROBLEMS = [*constructed(), *derived()]
