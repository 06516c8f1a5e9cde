"""Random curve-fitting problems, for fits without starting values."""
