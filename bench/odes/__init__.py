"""Differential equations, with data generated from them and SciPy and CasADi as peers."""
