"""Common model families, each with the axis it is measured on and a way to draw its truth."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from curves import axes
from curves.draw import Draw

GAUSSIAN = "a{0}*exp(-(x - m{0})^2/(2*s{0}^2))"
LORENTZIAN = "a{0}/(1 + ((x - m{0})/s{0})^2)"


@dataclass(frozen=True)
class Family:
    name: str
    expression: str
    axis: axes.Axis
    least_rows: int
    truth: Callable[[Draw], dict[str, float]]


def _peaks(shape: str, count: int) -> str:
    return " + ".join(shape.format(number) for number in range(1, count + 1)) + " + c"


def _separate_peaks(count: int, d: Draw) -> dict[str, float]:
    return {**d.peaks(count, 4, 9), "c": d.baseline()}


FAMILIES = [
    Family(
        "decay",
        "a*exp(-k*x) + c",
        axes.from_zero,
        15,
        lambda d: {"a": d.signed_height(), "k": d.rate(1.5, 12), "c": d.baseline()},
    ),
    Family(
        "exponential growth",
        "a*exp(x/tau)",
        axes.from_zero,
        15,
        lambda d: {"a": d.height(), "tau": d.width(0.12, 1)},
    ),
    Family(
        "two exponentials",
        "a1*exp(-x/t1) + a2*exp(-x/t2) + c",
        axes.from_zero,
        50,
        lambda d: {
            "a1": d.height(),
            "t1": d.width(0.02, 0.06),
            "a2": d.height(),
            "t2": d.width(0.2, 0.5),
            "c": d.baseline(),
        },
    ),
    Family(
        "three exponentials",
        "a1*exp(-k1*x) + a2*exp(-k2*x) + a3*exp(-k3*x)",
        axes.logarithmic,
        60,
        lambda d: {
            "a1": d.height(),
            "k1": 1 / d.quantile(0.1, 0.2),
            "a2": d.height(),
            "k2": 1 / d.quantile(0.45, 0.55),
            "a3": d.height(),
            "k3": 1 / d.quantile(0.8, 0.9),
        },
    ),
    Family(
        "absorption and elimination",
        "a*ka/(ka - ke)*(exp(-ke*x) - exp(-ka*x))",
        axes.from_zero,
        20,
        lambda d: {"a": d.height(), "ka": d.rate(10, 30), "ke": d.rate(1.5, 5)},
    ),
    Family(
        "stretched exponential",
        "a*exp(-(x/tau)^beta) + c",
        axes.from_zero,
        25,
        lambda d: {
            "a": d.height(),
            "tau": d.width(0.08, 0.35),
            "beta": d.number(0.4, 1.8),
            "c": d.baseline(),
        },
    ),
    Family(
        "logistic growth",
        "top/(1 + exp(-r*(x - m)))",
        axes.anywhere,
        15,
        lambda d: {"top": d.height(), "r": d.rate(6, 30), "m": d.place()},
    ),
    Family(
        "Boltzmann",
        "c + a/(1 + exp((x - m)/s))",
        axes.anywhere,
        20,
        lambda d: {
            "c": d.baseline(),
            "a": d.signed_height(),
            "m": d.place(),
            "s": d.width(0.02, 0.12),
        },
    ),
    Family(
        "Gompertz",
        "a*exp(-b*exp(-k*x))",
        axes.from_zero,
        15,
        lambda d: {"a": d.height(), "b": d.number(2, 30), "k": d.rate(5, 12)},
    ),
    Family(
        "Richards",
        "a/(1 + exp(-k*(x - m)))^(1/nu)",
        axes.anywhere,
        40,
        lambda d: {
            "a": d.height(),
            "k": d.rate(10, 25),
            "m": d.place(0.35, 0.65),
            "nu": d.number(0.4, 3),
        },
    ),
    Family(
        "Weibull",
        "a*(1 - exp(-(x/scale)^shape))",
        axes.from_zero,
        15,
        lambda d: {"a": d.height(), "scale": d.width(0.2, 0.6), "shape": d.number(0.8, 5)},
    ),
    Family(
        "von Bertalanffy",
        "a*(1 - exp(-k*(x - x0)))",
        axes.anywhere,
        15,
        lambda d: {"a": d.height(), "k": d.rate(1.5, 6), "x0": d.place(-0.2, -0.01)},
    ),
    Family(
        "Hill",
        "bottom + a*x^n/(k^n + x^n)",
        axes.doses,
        15,
        lambda d: {
            "bottom": d.baseline(),
            "a": d.signed_height(),
            "n": d.number(0.7, 4),
            "k": d.quantile(),
        },
    ),
    Family(
        "five-parameter logistic",
        "c + a/(1 + (x/k)^n)^g",
        axes.doses,
        30,
        lambda d: {
            "c": d.baseline(),
            "a": d.height(),
            "k": d.quantile(0.35, 0.65),
            "n": d.number(1, 3),
            "g": d.number(0.4, 2.5),
        },
    ),
    Family(
        "Michaelis-Menten",
        "vmax*x/(km + x)",
        axes.from_zero,
        15,
        lambda d: {"vmax": d.height(), "km": d.width(0.03, 0.6)},
    ),
    Family(
        "substrate inhibition",
        "vmax*x/(km + x + x^2/ki)",
        axes.logarithmic,
        15,
        lambda d: {"vmax": d.height(), "km": d.quantile(0.2, 0.45), "ki": d.quantile(0.6, 0.85)},
    ),
    Family(
        "power law",
        "a*x^b + c",
        axes.positive,
        15,
        lambda d: {
            "b": (b := d.sign() * d.number(0.3, 3)),
            "a": d.height() / d.quantile() ** b,
            "c": d.baseline(),
        },
    ),
    Family(
        "power law with cutoff",
        "a*x^(-b)*exp(-x/cut)",
        axes.positive,
        25,
        lambda d: {
            "b": (b := d.number(0.2, 1)),
            "a": d.height() * d.span**b,
            "cut": d.width(0.15, 0.6),
        },
    ),
    Family(
        "logarithm",
        "a*log(x + b) + c",
        axes.from_zero,
        15,
        lambda d: {"a": d.signed_height(), "b": d.width(0.01, 0.3), "c": d.baseline()},
    ),
    Family(
        "rational",
        "(a0 + a1*x + a2*x^2)/(1 + b1*x + b2*x^2)",
        axes.from_zero,
        30,
        lambda d: {
            "a0": d.signed_height(),
            "a1": 5 * d.slope(),
            "a2": 20 * d.slope() / d.span,
            "b1": d.sign() * d.rate(1, 4),
            "b2": d.rate(3, 7) ** 2,
        },
    ),
    Family(
        "Arrhenius",
        "a*exp(-energy/(8.314*x))",
        axes.temperatures,
        15,
        lambda d: {
            "energy": 8.314 * d.quantile() * (barrier := d.number(5, 35)),
            "a": d.height() * math.exp(barrier),
        },
    ),
    Family(
        "Planck",
        "a/x^5/(exp(b/x) - 1)",
        axes.positive,
        25,
        lambda d: {"b": (b := d.width(0.7, 2.5)), "a": d.height() * b**5 / 20},
    ),
    Family(
        "Gaussian",
        "a*exp(-(x - m)^2/(2*s^2)) + c",
        axes.anywhere,
        20,
        lambda d: {
            "a": d.signed_height(),
            "m": d.place(),
            "s": d.width(0.04, 0.2),
            "c": d.baseline(),
        },
    ),
    Family(
        "narrow Gaussian",
        "a*exp(-((x - m)/s)^2) + c",
        axes.anywhere,
        300,
        lambda d: {
            "a": d.signed_height(),
            "m": d.place(0.05, 0.95),
            "s": d.width(2, 6) / len(d.x),
            "c": d.baseline(),
        },
    ),
    Family(
        "Lorentzian on a slope",
        "a/(1 + ((x - m)/g)^2) + b*x + c",
        axes.anywhere,
        80,
        lambda d: {
            "a": d.signed_height(),
            "m": d.place(),
            "g": d.width(0.015, 0.1),
            "b": (b := d.slope()),
            "c": d.baseline() - b * d.place(),
        },
    ),
    Family(
        "pseudo-Voigt",
        "a*(eta/(1 + ((x - m)/w)^2) + (1 - eta)*exp(-log(2)*((x - m)/w)^2)) + c",
        axes.anywhere,
        60,
        lambda d: {
            "a": d.height(),
            "eta": d.number(0.2, 0.8),
            "m": d.place(),
            "w": d.width(0.025, 0.12),
            "c": d.baseline(),
        },
    ),
    Family(
        "log-normal peak",
        "a/x*exp(-(log(x) - mu)^2/(2*s^2))",
        axes.positive,
        30,
        lambda d: {
            "a": d.height() * d.span,
            "mu": math.log(d.width(0.15, 0.5)),
            "s": d.number(0.2, 0.8),
        },
    ),
    Family(
        "two overlapping Gaussians",
        _peaks(GAUSSIAN, 2),
        axes.anywhere,
        60,
        lambda d: {**d.peaks(2, 1.8, 4), "c": d.baseline()},
    ),
    Family(
        "three overlapping Gaussians",
        _peaks(GAUSSIAN, 3),
        axes.anywhere,
        100,
        lambda d: {**d.peaks(3, 2, 5), "c": d.baseline()},
    ),
    Family(
        "four Lorentzians",
        _peaks(LORENTZIAN, 4),
        axes.anywhere,
        300,
        lambda d: {**d.peaks(4, 2, 15), "c": d.baseline()},
    ),
    Family(
        "peak on a decay",
        "b*exp(-k*x) + a*exp(-((x - m)/s)^2)",
        axes.from_zero,
        80,
        lambda d: {
            "b": d.height(),
            "k": d.rate(1, 6),
            "a": d.height(),
            "m": d.place(),
            "s": d.width(0.02, 0.1),
        },
    ),
    Family(
        "sine",
        "a*sin(w*x + phi) + c",
        axes.anywhere,
        20,
        lambda d: {
            "a": d.height(),
            "w": d.angular_frequency(),
            "phi": d.phase(),
            "c": d.baseline(),
        },
    ),
    Family(
        "season and trend",
        "a*cos(2*pi*(x - x0)/period) + b*x + c",
        axes.anywhere,
        40,
        lambda d: {
            "a": d.height(),
            "x0": d.place(),
            "period": 1 / d.frequency(),
            "b": (b := 3 * d.slope()),
            "c": d.baseline() - b * d.place(),
        },
    ),
    Family(
        "damped oscillation",
        "a*exp(-x/tau)*cos(2*pi*f*x + phi) + c",
        axes.from_zero,
        40,
        lambda d: {
            "a": d.height(),
            "tau": d.width(0.15, 1),
            "f": d.frequency(),
            "phi": d.phase(),
            "c": d.baseline(),
        },
    ),
    Family(
        "two tones",
        "a1*sin(w1*x + p1) + a2*sin(w2*x + p2) + c",
        axes.from_zero,
        60,
        lambda d: {
            "a1": d.height(),
            "w1": d.angular_frequency(),
            "p1": d.phase(),
            "a2": d.height(),
            "w2": d.angular_frequency(),
            "p2": d.phase(),
            "c": d.baseline(),
        },
    ),
    Family(
        "resonance",
        "a/sqrt((w0^2 - x^2)^2 + (g*x)^2)",
        axes.from_zero,
        80,
        lambda d: {"a": d.height() * d.span**2, "w0": d.place(), "g": d.width(0.02, 0.15)},
    ),
    Family(
        "broken line",
        "c + b1*(x - knot) + b2*max(x - knot, 0)",
        axes.anywhere,
        20,
        lambda d: {"c": d.baseline(), "b1": d.slope(), "knot": d.place(), "b2": 3 * d.slope()},
    ),
    Family(
        "plateau then decay",
        "if(x < x0, a + c, a*exp(-k*(x - x0)) + c)",
        axes.anywhere,
        30,
        lambda d: {
            "x0": d.place(0.15, 0.5),
            "a": d.signed_height(),
            "c": d.baseline(),
            "k": d.rate(4, 15),
        },
    ),
    Family(
        "step",
        "if(x < x0, before, after)",
        axes.anywhere,
        15,
        lambda d: {
            "x0": d.quantile(0.1, 0.9),
            "before": (level := d.baseline()),
            "after": level + d.signed_height(),
        },
    ),
    Family(
        "smooth step",
        "c + a*erf((x - m)/s)",
        axes.anywhere,
        60,
        lambda d: {
            "c": d.baseline(),
            "a": d.signed_height(),
            "m": d.place(),
            "s": d.width(0.02, 0.2),
        },
    ),
    *(
        Family(
            f"{count} Gaussians",
            _peaks(GAUSSIAN, count),
            axes.anywhere,
            60 * count,
            partial(_separate_peaks, count),
        )
        for count in (6, 12, 20)
    ),
    Family(
        "wave at irregular times",
        "a*sin(2*pi*x/period + phi) + c",
        axes.irregular,
        60,
        lambda d: {
            "a": d.height(),
            "period": d.width(0.3, 3) / len(d.x),
            "phi": d.phase(),
            "c": d.baseline(),
        },
    ),
]
