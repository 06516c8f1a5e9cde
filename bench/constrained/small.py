"""Small problems of design, allocation and geometry, with made-up numbers."""

from itertools import combinations
from math import cos, inf, sin

from constrained.problem import Problem

POSITIVE = (1e-6, inf)
NOT_NEGATIVE = (0, inf)


def portfolio(assets: int) -> Problem:
    """The least variance for a given return, where one market factor moves all assets."""
    names = [f"w{i}" for i in range(assets)]
    market = " + ".join(f"{0.1 + 0.02 * i:.2f}*{w}" for i, w in enumerate(names))
    own = " + ".join(f"{0.02 + 0.015 * sin(3 * i):.4f}*{w}^2" for i, w in enumerate(names))
    gain = " + ".join(f"{0.03 + 0.008 * i + 0.01 * cos(i):.4f}*{w}" for i, w in enumerate(names))
    return Problem(
        f"Portfolio of {assets} assets",
        f"({market})^2 + {own}",
        [f"{' + '.join(names)} == 1", f"{gain} >= 0.07"],
        dict.fromkeys(names, 1 / assets),
        dict.fromkeys(names, (0, 0.4)),
    )


def loaded_die() -> Problem:
    names = [f"p{face}" for face in range(1, 7)]
    mean = " + ".join(f"{face}*{p}" for face, p in enumerate(names, 1))
    return Problem(
        "Greatest entropy with a given mean",
        " + ".join(f"{p}*log({p})" for p in names),
        [f"{' + '.join(names)} == 1", f"{mean} == 4.4"],
        dict.fromkeys(names, 0.5),
        dict.fromkeys(names, POSITIVE),
    )


def hanging_chain(links: int) -> Problem:
    xs = ["0", *(f"x{i}" for i in range(1, links)), f"{0.7 * links:.1f}"]
    ys = ["0", *(f"y{i}" for i in range(1, links)), "1"]
    lengths = [f"({xs[i + 1]} - {xs[i]})^2 + ({ys[i + 1]} - {ys[i]})^2 == 1" for i in range(links)]
    start = {f"x{i}": 0.7 * i for i in range(1, links)} | dict.fromkeys(ys[1:-1], -1.0)
    return Problem(f"Hanging chain of {links} links", " + ".join(ys[1:-1]), lengths, start)


def charges_on_sphere(count: int) -> Problem:
    def squared_distance(i: int, j: int) -> str:
        return " + ".join(f"({axis}{i} - {axis}{j})^2" for axis in "xyz")

    pairs = combinations(range(count), 2)
    return Problem(
        f"{count} charges on a sphere",
        " + ".join(f"1/sqrt({squared_distance(i, j)})" for i, j in pairs),
        [f"x{i}^2 + y{i}^2 + z{i}^2 == 1" for i in range(count)],
        {f"{axis}{i}": sin((3 * i + k) ** 2) for i in range(count) for k, axis in enumerate("xyz")},
    )


def enclosing_circle(count: int) -> Problem:
    points = [(3 * sin(1.7 * i), 2 * cos(2.9 * i)) for i in range(count)]
    return Problem(
        f"Smallest circle around {count} points",
        "r",
        [f"(x - {a:.3f})^2 + (y - {b:.3f})^2 <= r^2" for a, b in points],
        {"x": 1, "y": 1, "r": 1},
        {"r": NOT_NEGATIVE},
    )


PROBLEMS = [
    Problem(
        "Can of one litre",
        "2*pi*r^2 + 2*pi*r*h",
        ["pi*r^2*h >= 1000"],
        {"r": 1, "h": 1},
        dict.fromkeys("rh", NOT_NEGATIVE),
    ),
    Problem(
        "Largest parcel",
        "-a*b*c",
        ["a + 2*b + 2*c <= 300", "a <= 90"],
        dict.fromkeys("abc", 10),
        dict.fromkeys("abc", NOT_NEGATIVE),
    ),
    Problem(
        "Curved valley in a disc",
        "50*(y - x^2)^2 + (2 - x)^2",
        ["x^2 + y^2 <= 3"],
        {"x": -1, "y": 2},
    ),
    Problem(
        "Gap between an ellipse and a parabola",
        "(x - u)^2 + (y - v)^2",
        ["x^2/4 + y^2 == 1", "v == (u - 3)^2 + 2"],
        {"x": 1, "y": 1, "u": 3, "v": 3},
    ),
    Problem(
        "Lightest tube, in SI units",
        "7850*2*pi*r*t*3",
        ["4e4/(2*pi*r*t) <= 2.5e8", "pi^3*2.1e11*r^3*t/36 >= 8e4", "r <= 40*t"],
        {"r": 0.1, "t": 0.01},
        dict.fromkeys("rt", POSITIVE),
    ),
    Problem(
        "Cheapest blend",
        "3*a + 2.2*b + 4.1*c + 1.5*d",
        [
            "a + b + c + d == 100",
            "0.3*a + 0.1*b + 0.45*c + 0.05*d >= 22",
            "0.02*a + 0.08*b + 0.01*c + 0.15*d <= 6",
        ],
        dict.fromkeys("abcd", 1),
        dict.fromkeys("abcd", NOT_NEGATIVE),
    ),
    Problem(
        "Three generators with losses",
        "8*p + 0.004*p^2 + 6.5*q + 0.009*q^2 + 7.2*s + 0.006*s^2",
        ["p + q + s - 0.0002*p^2 - 0.0003*q^2 - 0.0001*s*p == 600"],
        dict.fromkeys("pqs", 100),
        {"p": (50, 220), "q": (40, 300), "s": (30, 250)},
    ),
    Problem(
        "Chemical equilibrium",
        "a*(log(a/n) - 12) + b*(log(b/n) - 5) + c*(log(c/n) - 16) + d*(log(d/n) - 7)",
        ["a + b + c + d == n", "2*a + 2*c + d == 3", "2*b + c + d == 2"],
        dict.fromkeys("abcdn", 1),
        dict.fromkeys("abcdn", POSITIVE),
    ),
    loaded_die(),
    portfolio(12),
    hanging_chain(10),
    charges_on_sphere(5),
    enclosing_circle(20),
]
