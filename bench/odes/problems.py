"""Generated data for each system, and SciPy's solution of it as an independent judge."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.integrate import odeint, solve_ivp

from harness import Array
from odes.systems import System

NOISE = 0.02  # Of each response's range.


def function_of(system: System, texts: list[str], names: Mapping[str, Any]) -> Callable[..., Any]:
    """The texts as a function of the time, the states, the parameters and the dose."""
    body = ", ".join(texts).replace("^", "**").replace("if(", "choose(")
    source = (
        "def function(t, states, parameters, dose):\n"
        f"    {', '.join(system.states)}, = states\n"
        f"    {', '.join(system.ranges)}, = parameters\n"
        f"    return [{body}]"
    )
    scope = dict(names)
    exec(source, scope)
    function: Callable[..., Any] = scope["function"]
    return function


class Functions:
    """A system's parts, with `sin` and `choose` taken from `names`."""

    def __init__(self, system: System, names: Mapping[str, Any]) -> None:
        self.rates = function_of(system, [rate for rate, _ in system.states.values()], names)
        self.initial = function_of(system, [value for _, value in system.states.values()], names)
        self.observed = function_of(system, list(system.observed.values()), names)


class ScipyModel:
    def __init__(self, system: System, method: str, tolerance: float, sizes: Array | float) -> None:
        """`sizes` are those of the states, for the absolute tolerance."""
        self.system = system
        self.functions = Functions(
            system, {"sin": np.sin, "choose": lambda holds, yes, no: yes if holds else no}
        )
        self.options = {"method": method, "rtol": tolerance, "atol": tolerance * sizes}

    def states(self, parameters: Array, dose: float) -> Array:
        """A row for each state, which is integrated piece by piece around a switch."""
        times = self.system.times
        now = self.functions.initial(0, [0] * len(self.system.states), parameters, dose)
        columns = [now] if times[0] == 0 else []
        begin = 0.0
        for end in filter(None, (self.system.switch_time, times[-1])):
            wanted = times[(times > begin) & (times <= end)]
            # The rates on a switch are those of the piece before it.
            inside = np.nextafter(end, begin)
            solution = solve_ivp(
                self.functions.rates,
                (begin, inside),
                now,
                t_eval=np.minimum(wanted, inside),
                args=(parameters, dose),
                **self.options,
            )
            if not solution.success:
                return np.full((len(now), len(times)), np.nan)
            columns += list(solution.y.T)
            now, begin = solution.y[:, -1], end
        return np.array(columns, dtype=float).T

    def states_by_odeint(self, parameters: Array, dose: float) -> Array:
        """Without switches. It is LSODA too, with far less Python around each step."""
        first = self.functions.initial(0, [0] * len(self.system.states), parameters, dose)
        tolerances = {key: self.options[key] for key in ("rtol", "atol")}
        times = np.concatenate([[0], self.system.times])
        arguments = parameters, dose
        rows = odeint(self.functions.rates, first, times, arguments, tfirst=True, **tolerances)
        return np.asarray(rows[1:].T)

    def curves(self, parameters: Array) -> Array:
        """A row for each response, with one dose after another."""
        observed = self.functions.observed
        states = self.states_by_odeint if self.options["method"] == "odeint" else self.states
        return np.hstack(
            [
                observed(self.system.times, states(parameters, dose), parameters, dose)
                for dose in self.system.doses
            ]
        )


@dataclass(frozen=True)
class Problem:
    system: System
    truth: Array
    responses: Array
    sizes: Array  # The largest that each state is.

    @property
    def table(self) -> dict[str, Array]:
        system = self.system
        columns = {"t": np.tile(system.times, len(system.doses))}
        columns["dose"] = np.repeat(system.doses, len(system.times))
        return columns | dict(zip(system.observed, self.responses, strict=True))

    def named(self, parameters: Array) -> dict[str, float]:
        return dict(zip(self.system.ranges, parameters, strict=True))

    def in_order(self, parameters: Mapping[str, float]) -> Array:
        return np.array([parameters[name] for name in self.system.ranges])

    def judge(self) -> ScipyModel:
        return precise_model(self.system, self.sizes)


def precise_model(system: System, sizes: Array | float) -> ScipyModel:
    return ScipyModel(system, "LSODA" if system.is_stiff else "DOP853", 1e-12, sizes * 1e-3)


def draw_problem(system: System, random: np.random.Generator) -> Problem:
    low, high = np.log(list(system.ranges.values())).T
    truth = np.exp(random.uniform(low, high))
    model = precise_model(system, 1e-3)
    curves = model.curves(truth)
    noise = NOISE * np.ptp(curves, axis=1, keepdims=True) * random.normal(size=curves.shape)
    sizes = np.abs(model.states(truth, max(system.doses))).max(axis=1)
    return Problem(system, truth, curves + noise, sizes)
