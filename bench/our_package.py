"""The Python package that bench/run has built, whether or not another is installed."""

import sys

import ours

sys.path.insert(0, str(ours.BUILD / "python"))
import talweg

__all__ = ["talweg"]
