"""Problems on which every local minimum is the lowest. Each minimum is known in closed form."""

import math
from collections.abc import Iterator
from itertools import combinations

from minima.problem import Problem, numbered, total

ORIGIN = {"x": 0.0, "y": 0.0}


def smooth() -> Iterator[Problem]:
    yield Problem("tilted_bowl", "(x-3)^2 + 2*(y+1)^2 + (x-3)*(y+1) + 5", ORIGIN, 5)
    yield Problem(
        "exponentials",
        total(f"exp(x{i}) - {i}*x{i}" for i in range(1, 11)),
        numbered([-5, 12] * 5),
        sum(i - i * math.log(i) for i in range(1, 11)),
    )
    yield Problem(
        "soft_maximum", "log(exp(x-1) + exp(y+2) + exp(-x-y-1))", {"x": 60, "y": -45}, math.log(3)
    )
    yield Problem("distant_cone", "sqrt(1 + (x-5000)^2) + sqrt(1 + (x+y)^2)", ORIGIN, 2)
    yield Problem("tail_of_a_well", "-exp(-(x-4)^2 - (y+3)^2)", ORIGIN, -1)


def badly_scaled() -> Iterator[Problem]:
    yield Problem(
        "ohms_and_farads",
        "(c/5e-9 - 1)^2 + (r/2e6 - 1)^2 + (r*c/0.01 - 1)^2",
        {"c": 1e-9, "r": 1e6},
        0,
    )
    valley = "(30*(y - x^3)^2 + (x - 1.5)^2)"
    yield Problem("tiny_objective", f"1e-14*{valley}", {"x": -1, "y": 1}, 0, tolerance=1e-20)
    yield Problem("large_constant", f"1e8 + {valley}", {"x": -1, "y": 1}, 1e8)
    yield Problem(
        "calendar_years",
        total(f"(a + {year}*b - {(year - 1990) / 4})^2" for year in range(2015, 2026)),
        {"a": 0, "b": 0},
        0,
    )
    yield Problem(
        "graded_bowl",
        total(f"{10 ** (0.4 * i - 4):.3g}*(x{i} - {i})^2" for i in range(1, 31)),
        numbered([0] * 30),
        0,
    )


def valleys() -> Iterator[Problem]:
    yield Problem("winding_valley", "1000*(y - sin(2*x))^2 + (x - 6)^2/10", ORIGIN, 0)
    yield Problem("round_trough", "1e4*(x^2 + y^2 - 4)^2 + (x-2)^2 + y^2", {"x": -2, "y": 0.3}, 0)
    links = total(f"(x{i + 1} - x{i} - sin(x{i})/4)^2" for i in range(1, 20))
    yield Problem("recurrence", f"(x1 - 1)^2 + 100*{links}", numbered([0] * 20), 0)

    def misfit(t: float) -> str:
        return total(f"(x{k + 1} - {(-1) ** k * 10 * (k + 1)})*{t**k}" for k in range(8))

    yield Problem(
        "monomial_basis", total(f"{misfit(i / 8)}^2" for i in range(13)), numbered([0] * 8), 0
    )
    bending = total(f"(x{i - 1} - 2*x{i} + x{i + 1})^2" for i in range(2, 50))
    yield Problem("stiff_beam", f"1e4*{bending} + (x1-1)^2 + (x50-8)^2", numbered([0] * 50), 0)


def degenerate() -> Iterator[Problem]:
    yield Problem("quartic_floor", "(x + y - 3)^4 + (x - 2*y)^4", {"x": 9, "y": -7}, 0)
    yield Problem(
        "mixed_powers", "(x - y)^2 + (y + z - 1)^6 + (z - 2)^8", {"x": 3, "y": 5, "z": -1}, 0
    )
    yield Problem("sphere_of_minima", "(x^2 + y^2 + z^2 - 9)^2", {"x": 1, "y": 0.5, "z": -0.2}, 0)


def saddles() -> Iterator[Problem]:
    yield Problem("ridge_to_a_saddle", "x^2 + (y^2 - 1)^2", {"x": 2, "y": 0}, 0)
    yield Problem("summit", "cos(x) + 2*cos(y)", ORIGIN, -3)
    # In polar coordinates, r^3*cos(3*angle) + r^4.
    yield Problem("monkey_saddle", "x^3 - 3*x*y^2 + (x^2 + y^2)^2", ORIGIN, -27 / 256)
    yield Problem("product_from_zero", "(x*y*z - 8)^2", {**ORIGIN, "z": 0}, 0)
    yield Problem(
        "rank_one_from_zero",
        total(f"(u{i}*v{j} - {i * (5 - 2 * j)})^2" for i in range(1, 5) for j in range(1, 5)),
        numbered([0] * 4, "u") | numbered([0] * 4, "v"),
        0,
    )


def bounded() -> Iterator[Problem]:
    yield Problem("corner", "2*x - 3*y", ORIGIN, -14, {"x": (-1, 5), "y": (-2, 4)})
    yield Problem(
        "fenced_valley", "200*(y - x^3)^2 + (x-2)^2", {"x": -1, "y": 2}, 1, {"x": (-3, 1)}
    )
    yield Problem(
        "infinite_slope",
        "sqrt(x) + x + (y - x - 1)^2",
        {"x": 2, "y": 0},
        0,
        {"x": (0, math.inf)},
    )
    shares = numbered([0.5] * 12)
    yield Problem(
        "entropy",
        total(f"x{i}*log(x{i}) + {i}*x{i}" for i in range(1, 13)),
        shares,
        -sum(math.exp(-1 - i) for i in range(1, 13)),
        dict.fromkeys(shares, (1e-300, 1)),
    )
    # A string pinned at both ends and lifted to 3 over its middle runs in three straight lines.
    stretch = total(f"(x{i + 1} - x{i})^2" for i in range(1, 29))
    yield Problem(
        "string_over_a_block",
        f"x1^2 + {stretch} + x29^2",
        numbered([5] * 29),
        2 * 3**2 / 10,
        {f"x{i}": (3, math.inf) for i in range(10, 21)},
    )


def kinked() -> Iterator[Problem]:
    yield Problem("crossed_creases", "abs(x + 2*y - 5) + 3*abs(x - y + 1)", {"x": -4, "y": 7}, 0)
    yield Problem("creased_valley", "10*abs(y - x^2) + (x - 1.5)^2", {"x": -1, "y": 2}, 0)

    def distances(*points: tuple[float, float]) -> list[str]:
        return [f"sqrt((x - {a})^2 + (y - {b})^2)" for a, b in points]

    # Three of the points form an acute triangle on a circle of radius 5 around (1, 2).
    reach = ", ".join(distances((6, 2), (-2, 6), (-2, -2), (2, 3)))
    yield Problem("enclosing_circle", f"max({reach})", {"x": 9, "y": -6}, 5)
    # The angle at (1, 1) exceeds 120 degrees, so that corner is the Fermat point.
    roads = total(distances((1, 1), (13, 6), (-3, 4)))
    yield Problem("fermat_corner", roads, {"x": 5, "y": 8}, 13 + 5)
    targets = [(-1) ** i * i / 4 for i in range(1, 11)]
    yield Problem(
        "soft_threshold",
        total(f"(x{i} - {t})^2/2 + abs(x{i})" for i, t in enumerate(targets, 1)),
        numbered([1] * 10),
        sum(t * t / 2 if abs(t) <= 1 else abs(t) - 0.5 for t in targets),
    )
    # The best parabola for t^3 on [-1, 1] is 3t/4, and the grid holds its four extreme errors.
    errors = (f"abs(a + {i / 4}*b + {(i / 4) ** 2}*c - {(i / 4) ** 3})" for i in range(-4, 5))
    yield Problem("minimax_parabola", f"max({', '.join(errors)})", {"a": 1, "b": -1, "c": 2}, 0.25)
    jumps = total(f"abs(x{i + 1} - x{i})" for i in range(1, 12))
    # Each half of the step moves 1/12 towards the other.
    fidelity = total(f"(x{i} - {0 if i <= 6 else 2})^2" for i in range(1, 13))
    yield Problem("total_variation", f"{fidelity} + {jumps}", numbered([0] * 12), 2 - 1 / 12)


def likelihoods() -> Iterator[Problem]:
    # 50 values with mean 170 and variance 64.
    yield Problem(
        "normal",
        "50*log(s) + 50*(64 + (m - 170)^2)/(2*s^2)",
        {"m": 0, "s": 1},
        50 * math.log(8) + 25,
        {"s": (1e-6, math.inf)},
    )
    # 3 successes in 40 trials, and 45 in 60. The model reproduces both rates.
    yield Problem(
        "logistic",
        "40*log(1 + exp(a + 20*b)) - 3*(a + 20*b) + 60*log(1 + exp(a + 70*b)) - 45*(a + 70*b)",
        {"a": 0, "b": 0},
        -sum(k * math.log(k / n) for k, n in ((3, 40), (37, 40), (45, 60), (15, 60))),
    )
    # The fitted means of a two-way table are the products of its margins over its total.
    rows, columns = (120, 450, 30), (300, 200, 90, 10)
    means = [row * column / 600 for row in rows for column in columns]
    rates = total(f"exp(r{i} + c{j})" for i in range(1, 4) for j in range(1, 5))
    margins = numbered(rows, "r") | numbered(columns, "c")
    yield Problem(
        "poisson_table",
        f"{rates} - {total(f'{count}*{name}' for name, count in margins.items())}",
        dict.fromkeys(margins, 0),
        sum(mean - mean * math.log(mean) for mean in means),
    )


def energies() -> Iterator[Problem]:
    # Four atoms form a tetrahedron, with every pair at its best distance.
    squares = [
        total(f"({axis}{i} - {axis}{j})^2" for axis in "xyz")
        for i, j in combinations(range(1, 5), 2)
    ]
    yield Problem(
        "four_atoms",
        total(f"1/{square}^6 - 2/{square}^3" for square in squares),
        numbered([0, 1.6, 0.3, 0.5], "x")
        | numbered([0, 0.1, 0.7, 0.9], "y")
        | numbered([0, -0.2, 0.1, 1.8], "z"),
        -6,
    )
    # Charges on a circle spread evenly.
    pairs = list(combinations(range(1, 9), 2))
    yield Problem(
        "charges_on_a_ring",
        total(f"1/sqrt(2 - 2*cos(x{i} - x{j}))" for i, j in pairs),
        numbered(i * i / 50 for i in range(1, 9)),
        sum(0.5 / math.sin(math.pi * (j - i) / 8) for i, j in pairs),
    )
    # A ray at sines 3/5 and 4/5 obeys Snell's law in media of index 4 and 3, and again 4.
    yield Problem(
        "refraction",
        "4*sqrt(16 + x^2) + 3*sqrt(9 + (y - x)^2) + 4*sqrt(16 + (10 - y)^2)",
        {"x": -20, "y": 40},
        55,
    )


PROBLEMS = [
    *smooth(),
    *badly_scaled(),
    *valleys(),
    *degenerate(),
    *saddles(),
    *bounded(),
    *kinked(),
    *likelihoods(),
    *energies(),
]
