"""Rows that hold a measurement against its goal."""

from harness import Row, milliseconds


def verdict(met: bool) -> str:
    return "yes" if met else "NO"


def speedup_cells(speedup: float, goal: float) -> tuple[str, str, str]:
    """A row's outcome, goal and verdict."""
    judged = verdict(speedup >= goal) + (", SLOWER" if speedup < 1 else "")
    return f"{speedup:.{2 if speedup < 10 else 1}f}x as fast", f"{goal:g}x", judged


def faster_row(task: str, ours: float, peer: str, theirs: float, *, goal: float) -> Row:
    """The goal is to be at least `goal` times as fast."""
    cells = speedup_cells(theirs / ours, goal)
    return Row(task, milliseconds(ours), peer, milliseconds(theirs), *cells)


def within_row(task: str, ours: float, yardstick: str, theirs: float, *, goal: float) -> Row:
    """The goal is to take at most `goal` times as long."""
    ratio = ours / theirs
    cells = f"{ratio:.2f}x the time", f"within {goal:g}x", verdict(ratio <= goal)
    return Row(task, milliseconds(ours), yardstick, milliseconds(theirs), *cells)
