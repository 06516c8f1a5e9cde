"""Systems of differential equations, with the ranges from which their true parameters are drawn."""

from dataclasses import dataclass

import numpy as np

from harness import Array


@dataclass(frozen=True)
class System:
    """Expressions are in Talweg's language, and may use the columns `t` and `dose`."""

    name: str
    states: dict[str, tuple[str, str]]  # The rate and the initial value of each.
    observed: dict[str, str]
    ranges: dict[str, tuple[float, float]]
    times: Array
    doses: tuple[float, ...] = (1.0,)
    is_stiff: bool = False
    switch_time: float | None = None

    @property
    def formula(self) -> str:
        lines = [f"d{name}/dt = {rate}" for name, (rate, _) in self.states.items()]
        lines += [f"{name}(0) = {value}" for name, (_, value) in self.states.items()]
        return "; ".join(lines + [f"{name} ~ {curve}" for name, curve in self.observed.items()])


SAMPLES = np.array([0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8, 10, 12, 16, 20, 24])
PREDATOR_AND_PREY = {"H": ("a*H - b*H*L", "30"), "L": ("d*H*L - c*L", "4")}
PREDATION = {"a": (0.4, 1.2), "b": (0.02, 0.06), "c": (0.5, 1.2), "d": (0.015, 0.04)}

SYSTEMS = (
    System(
        "Oral dose",
        {"G": ("-ka*G", "dose"), "C": ("ka*G/V - ke*C", "0")},
        {"y": "C"},
        {"ka": (0.6, 3), "ke": (0.05, 0.25), "V": (10, 80)},
        SAMPLES,
        doses=(250,),
    ),
    System(
        "Two compartments",
        {"A": ("k21*B - (k10 + k12)*A", "dose"), "B": ("k12*A - k21*B", "0")},
        {"y": "A/V"},
        {"k10": (0.15, 0.4), "k12": (0.5, 1.5), "k21": (0.2, 0.6), "V": (3, 30)},
        SAMPLES,
        doses=(100,),
    ),
    System(
        "Infusion",
        {"A": ("if(t < 2, dose/2, 0) + k21*B - (k10 + k12)*A", "0"), "B": ("k12*A - k21*B", "0")},
        {"y": "A/V"},
        {"k10": (0.15, 0.4), "k12": (0.5, 1.5), "k21": (0.2, 0.6), "V": (3, 30)},
        SAMPLES,
        doses=(500,),
        switch_time=2,
    ),
    System(
        "Saturable elimination",
        {"C": ("-Vm*C/(Km + C)", "dose/V")},
        {"y": "C"},
        {"Vm": (1, 3), "Km": (2, 8), "V": (4, 8)},
        SAMPLES,
        doses=(50, 100, 200),
    ),
    System(
        "Logistic growth",
        {"N": ("r*N*(1 - N/K)", "N0")},
        {"y": "N"},
        {"r": (0.01, 0.03), "K": (1e8, 1e9), "N0": (1e6, 1e7)},
        np.linspace(0, 720, 25),
    ),
    System(
        "Growth on a substrate",
        {"X": ("mu*S/(Ks + S)*X", "0.1"), "S": ("-mu*S/(Ks + S)*X/Y", "20")},
        {"cells": "X", "sugar": "S"},
        {"mu": (0.3, 0.6), "Ks": (2, 8), "Y": (0.3, 0.6)},
        np.linspace(0, 24, 25),
    ),
    System(
        "Epidemic, SIR",
        {"S": ("-beta*S*I", "9990"), "I": ("beta*S*I - g*I", "I0")},
        {"y": "I"},
        {"beta": (4e-5, 8e-5), "g": (0.1, 0.25), "I0": (3, 30)},
        np.linspace(2, 70, 35),
    ),
    System(
        "Epidemic, SEIR",
        {
            "S": ("-beta*S*I/1e6", "1e6"),
            "E": ("beta*S*I/1e6 - s*E", "0"),
            "I": ("s*E - g*I", "20"),
            "R": ("g*I", "0"),
        },
        {"ill": "I", "removed": "R"},
        {"beta": (0.5, 1.2), "s": (0.15, 0.4), "g": (0.1, 0.25)},
        np.linspace(4, 160, 40),
    ),
    System(
        "Predator and prey",
        PREDATOR_AND_PREY,
        {"prey": "H", "predators": "L"},
        PREDATION,
        np.linspace(0, 30, 61),
    ),
    System(
        "Predator and prey, prey alone",
        PREDATOR_AND_PREY,
        {"prey": "H"},
        PREDATION,
        np.linspace(0, 30, 61),
    ),
    System(
        "FitzHugh-Nagumo neuron",
        {"V": ("c*(V - V^3/3 + R)", "-1"), "R": ("-(V - a + b*R)/c", "1")},
        {"y": "V"},
        {"a": (0.1, 0.3), "b": (0.1, 0.4), "c": (2, 4)},
        np.linspace(0, 30, 121),
    ),
    System(
        "Damped pendulum",
        {"x": ("v", "x0"), "v": ("-k*sin(x) - c*v", "0")},
        {"y": "x"},
        {"k": (5, 40), "c": (0.05, 0.4), "x0": (0.8, 2.5)},
        np.linspace(0, 12, 121),
    ),
    System(
        "Brusselator",
        {"X": ("a + X^2*Y - (b + 1)*X", "X0"), "Y": ("b*X - X^2*Y", "Y0")},
        {"first": "X", "second": "Y"},
        {"a": (0.8, 1.2), "b": (2.6, 3.5), "X0": (0.5, 2), "Y0": (0.5, 3)},
        np.linspace(0, 30, 76),
    ),
    System(
        "Ringing circuit, in SI units",
        {"U": ("I/C", "0"), "I": ("(5 - R*I - U)/1e-3", "0")},
        {"y": "U"},
        {"R": (3, 20), "C": (2e-8, 2e-7)},
        np.linspace(0, 4e-4, 101),
    ),
    System(
        "Five reactions of first order",
        {
            "A": ("-(k1 + k2)*A", "100"),
            "B": ("k1*A", "0"),
            "C": ("k2*A - (k3 + k4)*C + k5*E", "0"),
            "D": ("k3*C", "0"),
            "E": ("k4*C - k5*E", "0"),
        },
        {"a": "A", "b": "B", "c": "C", "d": "D", "e": "E"},
        {
            "k1": (4e-5, 8e-5),
            "k2": (2e-5, 4e-5),
            "k3": (1e-5, 3e-5),
            "k4": (2e-4, 4e-4),
            "k5": (3e-5, 6e-5),
        },
        np.linspace(1500, 36000, 12),
    ),
    System(
        "Robertson's reactions, stiff",
        {
            "A": ("-k1*A + k3*B*C", "1"),
            "B": ("k1*A - k3*B*C - 3e7*B^2", "0"),
            "C": ("3e7*B^2", "0"),
        },
        {"y": "A"},
        {"k1": (0.02, 0.08), "k3": (5e3, 2e4)},
        np.geomspace(0.1, 1e5, 25),
        is_stiff=True,
    ),
    System(
        "Enzyme kinetics, stiff",
        {
            "S": ("koff*B - 1000*S*(0.01 - B)", "dose"),
            "B": ("1000*S*(0.01 - B) - (koff + kcat)*B", "0"),
            "P": ("kcat*B", "0"),
        },
        {"y": "P"},
        {"koff": (300, 2000), "kcat": (3, 10)},
        np.linspace(5, 100, 20),
        doses=(1, 4),
        is_stiff=True,
    ),
)
