"""How often the 95% intervals of each distribution hold the truth, in fits with no start."""

import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from goals import verdict
from harness import CORES, Row
from inference.coverage import LEAST, MOST, holds, span
from models.studies import STUDIES, Study

KINDS = ("usual", "profile")


@dataclass(frozen=True)
class Repeat:
    status: str
    covered: list[tuple[str, str]]  # The kind and the name of each interval that held the truth.


def attempt(number: int, repeat: int) -> Repeat:
    """A fit that did not converge covers nothing."""
    study = STUDIES[number]
    columns = study.simulate(np.random.default_rng([number, repeat]))
    try:
        result = study.fit(columns, profile=True)
    except ValueError as error:
        return Repeat(f"refused ({error})", [])
    if not result.converged:
        return Repeat(result.status, [])
    covered = [
        (kind, name)
        for kind, intervals in zip(KINDS, (result.intervals, result.profile_intervals), strict=True)
        for name, value in study.truth_as_labelled_by(result.parameters).items()
        if holds(intervals.get(name), value)
    ]
    return Repeat(result.status, covered)


def report(study: Study, repeats: list[Repeat]) -> Iterator[Row]:
    failed = {i: each.status for i, each in enumerate(repeats) if each.status != "converged"}
    for repeat, status in failed.items():
        print(f"  {study.name}: repeat {repeat} ended as {status}", file=sys.stderr)
    counts = Counter(interval for each in repeats for interval in each.covered)
    for kind in KINDS:
        shares = {
            name: counts[kind, name] / len(repeats) for name in (*study.truth, *study.derived)
        }
        listed = ", ".join(f"{name} {share:.2%}" for name, share in shares.items())
        print(f"  {study.name}, {kind}: {listed}", file=sys.stderr)
        missed = [name for name, share in shares.items() if not LEAST <= share <= MOST]
        yield Row(
            f"Coverage, {study.name}, {study.rows} rows, {kind}",
            span(shares.values()),
            "Nominal",
            "95%",
            f"not converged in {len(failed)} of {len(repeats):,}",
            f"{LEAST:.0%} to {MOST:.0%}",
            ", ".join([verdict(not missed), *missed]),
        )


def run() -> Iterator[Row]:
    with ProcessPoolExecutor(CORES) as pool:
        for number, study in enumerate(STUDIES):
            repeats = pool.map(partial(attempt, number), range(study.repeats), chunksize=20)
            yield from report(study, list(repeats))
