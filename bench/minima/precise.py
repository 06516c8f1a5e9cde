"""Checks a point in 120-digit arithmetic, by descending from it with Newton's method."""

from collections.abc import Callable, Sequence
from typing import Any

import mpmath

mpmath.mp.dps = 120
Number = Any
Matrix = Any
Function = Callable[[Sequence[Number]], Number]

FUNCTIONS = {name: getattr(mpmath, name) for name in ("exp", "log", "sin", "cos", "sqrt", "tanh")}
DIFFERENCE = mpmath.mpf("1e-35")  # Second differences then keep 50 digits.
ROUNDING = mpmath.mpf("1e-100")
FLAT = mpmath.mpf("1e-45")
AT_REST = mpmath.mpf("1e-25")
CLEARLY = mpmath.mpf("1e-20")  # Of the value: more than is left to gain among equal minima.
STEPS = 12
# A minimum may be out by this share of a variable's size, if it is as flat as that of x^4.
FARTHEST = 0.01


def compiled(expression: str, names: Sequence[str]) -> Function:
    """Infinite where the expression has no real value."""
    code = compile(expression.replace("^", "**"), expression, "eval")

    def value(point: Sequence[Number]) -> Number:
        try:
            result = eval(code, FUNCTIONS | dict(zip(names, point, strict=True)))
        except (ZeroDivisionError, OverflowError, MemoryError):
            return mpmath.inf
        return result if isinstance(result, mpmath.mpf) else mpmath.inf

    return value


def derivatives(f: Callable[[Matrix], Number], at: Matrix) -> tuple[Matrix, Matrix]:
    size = len(at)
    steps = [DIFFERENCE * mpmath.eye(size)[:, i] for i in range(size)]
    here, ahead, behind = f(at), [f(at + s) for s in steps], [f(at - s) for s in steps]
    gradient = mpmath.matrix(
        [(a - b) / (2 * DIFFERENCE) for a, b in zip(ahead, behind, strict=True)]
    )
    hessian = mpmath.zeros(size)
    for i in range(size):
        hessian[i, i] = ahead[i] + behind[i] - 2 * here
        for j in range(i):
            both = f(at + steps[i] + steps[j]) + f(at - steps[i] - steps[j]) - 2 * here
            hessian[i, j] = hessian[j, i] = (both - hessian[i, i] - hessian[j, j]) / 2
    return gradient, hessian / DIFFERENCE**2


def candidate_steps(f: Callable[[Matrix], Number], at: Matrix) -> list[Matrix]:
    """Fractions of Newton's step, and steps both ways along each direction that is not convex.

    There are none where a derivative is not finite.
    """
    gradient, hessian = derivatives(f, at)
    if not all(mpmath.isfinite(entry) for entry in [*gradient, *hessian]):
        return []
    curvatures, directions = mpmath.eigsy(hessian)
    flat = FLAT * max(abs(curvature) for curvature in curvatures)
    newton, steps = mpmath.zeros(len(gradient), 1), []
    for k, curvature in enumerate(curvatures):
        direction = directions[:, k]
        if abs(curvature) > flat:
            newton -= direction * ((direction.T * gradient)[0] / abs(curvature))
        if curvature <= flat:
            steps += [direction * length for length in (1e-4, -1e-4, 0.02, -0.02)]
    return [newton, newton / 4, newton / 32, *steps]


def leads_away(f: Callable[[Matrix], Number], at: Matrix, value: Number) -> bool:
    """Full steps may rise on the way, and so cut across a narrow valley in which descent crawls."""
    for _ in range(STEPS):
        steps = candidate_steps(f, at)
        if not steps:
            break
        step = steps[0]
        at = at + step
        if mpmath.norm(at, mpmath.inf) > FARTHEST and f(at) < value - CLEARLY * abs(value):
            return True
        if mpmath.norm(step, mpmath.inf) < AT_REST:
            break
    return False


def is_minimum(f: Function, point: Sequence[float], sizes: Sequence[float]) -> bool:
    """Whether descent from the point stays near it. `sizes` are the variables' units."""

    def scaled(offsets: Matrix) -> Number:
        return f(
            [mpmath.mpf(x) + size * u for x, size, u in zip(point, sizes, offsets, strict=True)]
        )

    at = mpmath.zeros(len(point), 1)
    value = scaled(at)
    for _ in range(STEPS):
        trials = [(scaled(at + step), step) for step in candidate_steps(scaled, at)]
        if not trials:
            return False
        lower, step = min(trials, key=lambda trial: trial[0])
        if not lower < value - ROUNDING * abs(value):
            break
        at, value = at + step, lower
        if mpmath.norm(at, mpmath.inf) > FARTHEST:
            return False
        if mpmath.norm(step, mpmath.inf) < AT_REST:
            return True
    return not leads_away(scaled, at, value)
