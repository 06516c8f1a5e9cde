"""Leads scipy.special's `logsumexp`, `softmax` and `log_softmax` to our rules during a recording.

They convert their argument to a plain array, and offer no hook as NumPy's functions do. A user may
have imported them by name, so it is each function's code that is replaced, and then put back.
Meanwhile a call without a recorded array, as from another thread, runs the code that it always did.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import FunctionType
from typing import Any

from talweg._autodiff import reductions
from talweg._autodiff.recorded import Rule, tape_of

_RULES = (reductions.logsumexp, reductions.softmax, reductions.log_softmax)
_lock = threading.Lock()
_recordings = 0


def _forwarding(*arguments: Any, _talweg_target: Any, **options: Any) -> Any:
    """Its code runs among SciPy's globals, so the target comes as a keyword's default."""
    return _talweg_target(*arguments, **options)


class _Redirection:
    def __init__(self, function: FunctionType, rule: Rule) -> None:
        self._function, self._rule, self._code = function, rule, function.__code__
        self._original = FunctionType(self._code, function.__globals__, None, function.__defaults__)
        self._original.__kwdefaults__ = function.__kwdefaults__

    def _dispatch(self, *arguments: Any, **options: Any) -> Any:
        is_recorded = tape_of((*arguments, *options.values()))
        return (self._rule if is_recorded else self._original)(*arguments, **options)

    def begin(self) -> None:
        defaults = self._original.__kwdefaults__ or {}
        self._function.__kwdefaults__ = {**defaults, "_talweg_target": self._dispatch}
        self._function.__code__ = _forwarding.__code__

    def end(self) -> None:
        self._function.__code__ = self._code
        self._function.__kwdefaults__ = self._original.__kwdefaults__


@cache
def _redirections(special: Any) -> list[_Redirection]:
    """A function with a closure cannot take other code. It then stops the trace, as others do."""
    found = [(getattr(special, rule.__name__, None), rule) for rule in _RULES]
    return [
        _Redirection(f, r) for f, r in found if isinstance(f, FunctionType) and not f.__closure__
    ]


@contextmanager
def redirected() -> Iterator[None]:
    global _recordings
    special = sys.modules.get("scipy.special")
    if special is None:
        yield
        return
    with _lock:
        _recordings += 1
        for redirection in _redirections(special):
            redirection.begin()
    try:
        yield
    finally:
        with _lock:
            _recordings -= 1
            if _recordings == 0:
                for redirection in _redirections(special):
                    redirection.end()
