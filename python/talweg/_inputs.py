"""Python's data and keywords, in the form that the core takes."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Column = tuple[str, Array | None, list[str], bool]
Words = list[tuple[str, str]]
Callback = Callable[[int, float, Array], bool | None]


def floats(values: Any) -> Array:
    """Contiguous float64, with NaN where masked. An array that is so already is not copied."""
    if np.iscomplexobj(values):
        raise ValueError("complex numbers cannot be fitted; split them into their two parts")
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(float), np.nan)
    return np.require(values, float, ["C", "A", "E"])


def quietly(function: Callable[[Array], Any]) -> Callable[[Array], Array]:
    """The function as the core calls it. Overflow at a trial point only rejects that step."""

    def call(x: Array) -> Array:
        with np.errstate(all="ignore"):
            return floats(function(x))

    return call


def _is_missing(cell: Any) -> bool:
    # The comparison catches NaN and NaT; pandas' NA has no truth value, so it is known by its type.
    return cell is None or cell is np.ma.masked or type(cell).__name__ == "NAType" or cell != cell


def _column(name: str, values: Any) -> Column:
    if getattr(getattr(values, "dtype", None), "tz", None) is not None:
        values = values.dt.tz_convert(None) if hasattr(values, "dt") else values.tz_convert(None)
    array = np.asanyarray(values)
    if array.ndim != 1:
        raise ValueError(f"column '{name}' must have one dimension, not {array.ndim}")
    if array.dtype.kind == "M":
        return name, (array - np.datetime64(0, "s")) / np.timedelta64(1, "s"), [], True
    if array.dtype.kind == "m":
        return name, array / np.timedelta64(1, "D"), [], False
    if array.dtype.kind in "biuf":
        return name, floats(array), [], False

    cells = [None if _is_missing(cell) else cell for cell in array.tolist()]
    present = [cell for cell in cells if cell is not None]
    if present and all(hasattr(cell, "toordinal") for cell in present):
        return _column(name, np.array(cells, "datetime64[us]"))
    if all(hasattr(cell, "__float__") for cell in present):
        return name, np.array(cells, float), [], False
    return name, None, ["" if cell is None else str(cell) for cell in cells], False


def paths_of(data: Any) -> list[str]:
    """The files that `data` names; none if it is a table."""
    items = data if isinstance(data, list | tuple) else [data]
    named = all(isinstance(item, str | os.PathLike) for item in items)
    return [os.fspath(item) for item in items] if named else []


def column_names(data: Any) -> list[Any]:
    """Of a mapping, a structured array, or a pandas, polars or Arrow table."""
    if isinstance(data, Mapping):
        return list(data)
    for names in (getattr(data, "column_names", None), getattr(data, "columns", None)):
        if names is not None:
            return list(names)
    if isinstance(data, np.ndarray) and data.dtype.names:
        return list(data.dtype.names)
    raise ValueError(
        f"the data must be a path, a dict of arrays or a table, not {type(data).__name__}"
    )


def columns_of(data: Any, mentions: str | None = None) -> list[Column]:
    """The table's columns. Those that do not occur in `mentions` keep only their names."""
    columns: list[Column] = []
    for key in column_names(data):
        name = str(key)
        used = mentions is None or not name.isascii() or name.lower() in mentions.lower()
        columns.append(_column(name, data[key]) if used else (name, None, [], False))
    return columns


def _spelt(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        return ",".join(f"`{name}`={_range_or_number(entry)}" for name, entry in value.items())
    if isinstance(value, Iterable):
        return ",".join(map(_spelt, value))
    return repr(float(value))


def _range_or_number(value: Any) -> str:
    if not isinstance(value, Iterable):
        return repr(float(value))
    return ":".join("" if side is None else repr(float(side)) for side in value)


def words_of(options: Mapping[str, Any]) -> Words:
    """Keywords as the command's options: absolute_sigma=True is --absolute-sigma."""
    words = []
    for key, value in options.items():
        if key in ("plot", "save", "json"):
            raise TypeError(f"there is no option {key}; see the methods of the result")
        if value is None or value is False or (isinstance(value, Mapping | list) and not value):
            continue
        words.append(
            ("--" + key.rstrip("_").replace("_", "-"), "" if value is True else _spelt(value))
        )
    return words
