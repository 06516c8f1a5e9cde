"""How often the 95% intervals and bands hold the truth in simulated experiments."""

import sys
from collections import defaultdict
from collections.abc import Iterator

from harness import BenchmarkError, Row
from inference.coverage import LEAST, MOST, measure, span
from inference.experiments import EXPERIMENTS


def run() -> Iterator[Row]:
    by_kind: dict[str, list[float]] = defaultdict(list)
    failures = []
    for seed, experiment in enumerate(EXPERIMENTS):
        coverage = measure(experiment, seed)
        ranges = (f"{kind} {span(shares.values())}" for kind, shares in coverage.items())
        print(f"  {experiment.name}: {'; '.join(ranges)}", file=sys.stderr)
        for kind, shares in coverage.items():
            by_kind[kind] += shares.values()
            failures += [
                f"\n  {experiment.name}: {kind} for {name}, {share:.1%}"
                for name, share in shares.items()
                if not LEAST <= share <= MOST
            ]
    if failures:
        raise BenchmarkError(f"coverage outside {LEAST:.0%} to {MOST:.0%}:{''.join(failures)}")
    for kind, all_shares in by_kind.items():
        worst = max(abs(share - 0.95) for share in all_shares)
        outcome = f"within {100 * worst:.1f} points"
        yield Row(f"Coverage, {kind}", span(all_shares), "Nominal", "95%", outcome)
