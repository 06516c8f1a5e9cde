"""Python's keywords as the command's options."""

from collections.abc import Callable, Iterable, Mapping, Sized
from typing import Any

import numpy as np

from talweg._data import GIVEN_SIGMA, Array, floats, group_name, is_given

Words = list[tuple[str, str]]
Callback = Callable[[int, float, Array], bool | None]

# The core takes any mention of these as "on".
SWITCHES = ("absolute_sigma", "global", "hessian", "history", "profile", "quiet")


def is_on(value: Any, key: str) -> bool:
    if value is not None and (np.ndim(value) > 0 or value not in (0, 1)):
        raise ValueError(f"{key} must be True or False, not {value!r}")
    return bool(value)


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0


def _number(value: Any, key: str) -> str:
    return repr(float(value) if isinstance(value, float) else floats(value, key).item())


def _spelt(value: Any, key: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        return ",".join(f"`{name}`={_range_or_number(each, key)}" for name, each in value.items())
    if _is_list(value):
        return ",".join(_spelt(each, key) for each in value)
    return _number(value, key)


def _range_or_number(value: Any, key: str) -> str:
    if not _is_list(value):
        return _number(value, key)
    return ":".join("" if side is None else _number(side, key) for side in value)


def _text(key: str, value: Any) -> str | None:
    """None if the option is left out."""
    if value is None or isinstance(value, bool | np.bool_):
        return "" if value else None
    if key in SWITCHES and not (key == "history" and isinstance(value, str)):
        return "" if is_on(value, key) else None
    if key == "sigma" and is_given(value):
        return GIVEN_SIGMA
    if key == "by":
        return group_name(value) or None
    if _is_list(value) and isinstance(value, Sized) and len(value) == 0:
        return None
    return _spelt(value, key)


def words_of(options: Mapping[str, Any]) -> Words:
    """absolute_sigma=True is --absolute-sigma."""
    words = []
    for key, value in options.items():
        if key in ("plot", "save", "json"):
            raise TypeError(f"there is no option {key}; see the methods of the result")
        name = key.rstrip("_")
        if (text := _text(name, value)) is not None:
            words.append(("--" + name.replace("_", "-"), text))
    return words
