"""Reads a regression problem from a .dat file of NIST's Statistical Reference Datasets."""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Problem:
    name: str
    formula: str
    starts: list[dict[str, str]]  # Linear problems have none.
    certified: dict[str, float]
    csv: str  # Keeps NIST's digits, unparsed.


def read_problem(path: Path) -> Problem:
    """Raises ValueError if the file is not in NIST's format."""
    text = path.read_text(encoding="latin-1").lower()
    lines = text.splitlines()

    # "b1 = start start value error" in nonlinear problems, "b1 value error" in linear ones.
    first, last = _line_range(text, "certified values")
    rows = [line.replace("=", " ").split() for line in lines[first:last]]
    table = {row[0]: row[1:] for row in rows if len(row) >= 3 and re.fullmatch(r"b\d+", row[0])}
    if not table:
        raise ValueError("no certified values")
    starts = zip(*(numbers[:-2] for numbers in table.values()), strict=True)

    first, last = _line_range(text, "data")
    if last > len(lines):
        raise ValueError(f"the data should run to line {last}, but the file has {len(lines)}")
    data = [lines[first - 1].removeprefix("data:"), *lines[first:last]]

    return Problem(
        name=path.stem,
        formula=_formula(text),
        starts=[dict(zip(table, start, strict=True)) for start in starts],
        certified={name: float(numbers[-2]) for name, numbers in table.items()},
        csv="".join(",".join(line.split()) + "\n" for line in data),
    )


def _line_range(text: str, part: str) -> tuple[int, int]:
    """Slice bounds of a part, from the file's own table of contents."""
    found = re.search(rf"{part}\s+\(lines\s+(\d+)\s+to\s+(\d+)\)", text)
    if not found:
        raise ValueError(f"the header does not say which lines hold the {part}")
    return int(found[1]) - 1, int(found[2])


def _formula(text: str) -> str:
    """The model in Talweg's syntax. NIST's runs from 'y =' or 'log[y] =' to a blank line."""
    found = re.search(r"^model:.*?^ *(y|log\[y\]) *=(.*?)\n\s*\n", text, re.DOTALL | re.MULTILINE)
    if not found:
        raise ValueError("no model")
    expression = " ".join(found[2].split()).removesuffix(" + e")
    # Filip abbreviates its polynomial: "b2*(x**2) + ... + b9*(x**9)".
    expression = re.sub(r"(?<=\*\*)(\d+)\) \+ \.\.\. \+ b(\d+)", _omitted_powers, expression)
    formula = f"{found[1]} ~ {expression}"
    return formula.replace("[", "(").replace("]", ")").replace("arctan", "atan")


def _omitted_powers(gap: re.Match[str]) -> str:
    before, after = int(gap[1]), int(gap[2])
    terms = "".join(f" + b{power}*(x**{power})" for power in range(before + 1, after))
    return f"{before}){terms} + b{after}"
