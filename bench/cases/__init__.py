"""One module per benchmark. Each has a function `run` that yields the rows to report."""
