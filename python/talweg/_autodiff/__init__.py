"""Exact derivatives of NumPy code, from a tape of whole-array operations.

The function is called with `Recorded` arrays. They compute with NumPy on real values, and note each
operation's derivative on a `Tape`. Every call is recorded anew, so the code may branch and loop.
"""

# Each of these modules enters its rules in the tables of `recorded`.
from talweg._autodiff import elementwise, linear_algebra, reductions, shapes  # noqa: F401
from talweg._autodiff.kinks import Rounding
from talweg._autodiff.recording import Recording
from talweg._autodiff.tape import Untraceable

__all__ = ["Recording", "Rounding", "Untraceable"]
