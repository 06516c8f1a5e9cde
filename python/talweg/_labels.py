"""Group labels as text, spelt as in the CSV file that pandas writes."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def cell_label(cell: Any) -> str:
    """Empty for None. A whole number is the same label whether it is an int or a float."""
    if cell is None:
        return ""
    if isinstance(cell, str):
        return str(cell)
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, float | np.floating):
        return repr(float(str(cell)) + 0.0).removesuffix(".0")
    if isinstance(cell, np.datetime64 | np.timedelta64):
        return typed_labels(np.array([cell]))[0]
    return str(cell)


def typed_labels(array: NDArray[Any]) -> list[str]:
    """Of NumPy's booleans, dates or durations. A time is as long as the longest needs."""
    distinct, codes = np.unique(array, return_inverse=True)
    if array.dtype.kind == "b":
        spelt = [str(each) for each in distinct]
    else:
        spell = _date_labels if array.dtype.kind == "M" else _duration_labels
        spelt = [*spell(distinct[~np.isnat(distinct)]), ""]  # NaT is sorted last.
    labels: list[str] = np.array(spelt, object)[codes].tolist()
    return labels


def _written(dates: NDArray[Any], units: Sequence[str]) -> list[str]:
    """To the first of the units in which all are whole, or else to the nanosecond."""
    unit: Any = next((u for u in units if (dates.astype(f"datetime64[{u}]") == dates).all()), "ns")
    return [text.replace("T", " ") for text in np.datetime_as_string(dates, unit).tolist()]


def _date_labels(dates: NDArray[Any]) -> list[str]:
    return _written(dates, ("D", "s", "ms", "us"))


def _duration_labels(durations: NDArray[Any]) -> list[str]:
    days, rests = np.divmod(durations, np.timedelta64(1, "D"))
    texts = _written(np.datetime64(0, "D") + rests, ("D", "s", "us"))
    clocks = [text.partition(" ")[2] for text in texts]
    return [
        f"{count} days {'+' if count < 0 and clock else ''}{clock}".rstrip()
        for count, clock in zip(days, clocks, strict=True)
    ]


def _shortest(label: str) -> str:
    label = re.sub(r"(:\d\d\.\d*?)0*$", r"\1", label).removesuffix(".")
    return label.removesuffix(" 00:00:00").lower()


def as_in_model(labels: list[str], groups: Collection[str]) -> list[str]:
    """Booleans, dates and durations in the model's spelling, such as TRUE or with 00:00:00."""
    known = {_shortest(group): group for group in groups}
    spelt = {label: known.get(_shortest(label), label) for label in set(labels) - set(groups)}
    return [spelt.get(label, label) for label in labels]
