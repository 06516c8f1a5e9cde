"""Least-squares fits at equal accuracy, for the benchmarks named peers and scale."""
