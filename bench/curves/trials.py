"""The ways in which one generated problem is put to Talweg, and whether each is solved."""

import shlex
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

import ours
from curves import solvers
from curves.axes import log_uniform
from curves.formula import evaluate
from curves.problem import Problem
from curves.solvers import Attempt

TOLERANCE = 1e-6
GROUPS = 4

# Each model comes as near as one likes to its data, but only as a parameter runs off.
LIMITS = [
    ("a*exp(-k*x) + c", "1 + u*x"),
    ("a*x/(k + x)", "u*x"),
    ("a*log(x + b) + c", "u - x"),
    ("a*x^n/(k^n + x^n)", "x^u"),
    ("top/(1 + exp(-r*(x - m)))", "exp(u*x)"),
    ("a*exp(-k*x) + b*exp(-q*x)", "(1 + 3*x)*exp(-u*x)"),
    ("a*exp(-(x - m)^2/(2*s^2))", "exp(-u*x)"),
    ("a*sin(w*x + p) + c", "(x - u/4)^2"),
    ("a*(1 - exp(-(x/scale)^shape))", "x^u"),
    ("a*x^b + c", "u + log(x)"),
]


@dataclass(frozen=True)
class Trial:
    kind: str
    name: str
    attempt: Attempt
    solved: bool
    target: float


def keep(folder: Path, trial: Trial, csv: Path, arguments: list[str]) -> None:
    """Saves a miss, with a script that repeats it."""
    folder.mkdir(parents=True, exist_ok=True)
    kept = folder.resolve() / f"{trial.name}-{trial.kind.split()[0].lower()}.csv"
    shutil.copy(csv, kept)
    command = shlex.join([str(solvers.COMMAND), "fit", str(kept), *arguments])
    kept.with_suffix(".sh").write_text(
        f"# {trial.attempt.status} with RSS {trial.attempt.rss:.9g}; the target is "
        f'{trial.target:.9g}\n{command} "$@"\n'
    )


class Trials:
    def __init__(self, problem: Problem, rng: Generator, folder: Path, misses: Path | None) -> None:
        self.problem, self.rng, self.csv, self.misses = problem, rng, folder / "data.csv", misses

    def _record(self, trial: Trial, arguments: list[str]) -> Trial:
        if not trial.solved and self.misses:
            keep(self.misses, trial, self.csv, arguments)
        return trial

    def _judge(self, kind: str, attempt: Attempt, target: float, options: list[str]) -> Trial:
        solved = attempt.rss <= target * (1 + TOLERANCE)
        trial = Trial(kind, self.problem.name, attempt, solved, target)
        return self._record(trial, [self.problem.formula, *options])

    def with_each_start(self) -> list[Trial]:
        """No start, some of the true values, and all of them roughly."""
        problem = self.problem
        problem.write_csv(self.csv)
        from_truth = solvers.talweg(problem, self.csv, problem.truth)
        target = min(from_truth.rss, solvers.scipy_rss_from_truth(problem))
        names = list(problem.truth)
        some = self.rng.choice(names, self.rng.integers(1, len(names)), replace=False)
        starts = {
            "No start": {},
            "Partial start": {str(name): problem.truth[name] for name in some},
            "Rough start": problem.displaced(self.rng, share=1),
        }
        return [
            self._judge(
                kind, solvers.talweg(problem, self.csv, start), target, solvers.start_option(start)
            )
            for kind, start in starts.items()
        ]

    def shared(self) -> Trial:
        """Groups whose other parameters differ, with no start."""
        problem = self.problem
        common = str(self.rng.choice(list(problem.truth)))
        noise = float(np.std(problem.residuals(problem.truth)))
        groups = []
        for _ in range(GROUPS):
            truth = problem.displaced(self.rng, share=0.3) | {common: problem.truth[common]}
            curve = evaluate(problem.family.expression, problem.x, truth)
            groups.append(replace(problem, y=self.rng.normal(curve, noise), truth=truth))
        self.csv.write_text(
            "group,x,y\n"
            + "".join(
                f"{label},{x!r},{y!r}\n"
                for label, group in enumerate(groups)
                for x, y in zip(group.x.tolist(), group.y.tolist(), strict=True)
            )
        )

        def total_rss(result: ours.Json) -> float:
            return sum(map(solvers.rss_of, groups, result["groups"]))

        options = ["--by", "group", "--shared", common]
        aided = [*options, *solvers.start_option(problem.truth)]
        target = min(
            solvers.run_fit(self.csv, problem.formula, aided, total_rss).rss,
            sum(group.rss(group.truth) for group in groups),
        )
        attempt = solvers.run_fit(self.csv, problem.formula, options, total_rss)
        return self._judge("Shared parameter", attempt, target, options)

    def without_best_fit(self, number: int) -> Trial:
        """It is solved by saying that there is no minimum."""
        model, limit = LIMITS[number % len(LIMITS)]
        x = np.linspace(0.1, 2, round(log_uniform(self.rng, 10, 2000)))
        y = evaluate(limit, x, {"u": self.rng.uniform(0.5, 3)})
        x_unit, y_unit = (log_uniform(self.rng, 1e-6, 1e6) for _ in range(2))
        replace(self.problem, x=x * x_unit, y=y * y_unit).write_csv(self.csv)
        attempt = solvers.run_fit(self.csv, f"y ~ {model}", [], lambda result: result["rss"] or 0)
        solved = attempt.status in ("unbounded", "stalled")
        name = f"{number:04}-limit-{number % len(LIMITS)}"
        return self._record(Trial("Unbounded fit", name, attempt, solved, 0), [f"y ~ {model}"])
