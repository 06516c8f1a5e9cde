"""The gradient of a loss in plain NumPy, against the loss itself and against autograd."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import autograd
import autograd.numpy
import autograd.scipy.special
import numpy as np
import scipy.special

from goals import faster_row, within_row
from harness import Array, Row, median_time, require_close
from our_package import talweg

INPUTS, HIDDEN, CLASSES = 64, 32, 10
BATCHES = (100, 1000, 10_000)
# Recording takes a fixed time for each operation, which on fewer rows outweighs the loss itself.
LEAST_ROWS_FOR_GOAL = 1000
REPEATS = 201
# NumPy or autograd's copy of it, and an array of either.
Library = Any
Tensor = Any
Weights = dict[str, Array]


def linear_scores(_: Library, x: Array, w: Weights) -> Tensor:
    return x @ w["W"] + w["b"]


def network_scores(xp: Library, x: Array, w: Weights) -> Tensor:
    return xp.tanh(x @ w["W"] + w["b"]) @ w["V"] + w["c"]


def loss_in(
    xp: Library, special: Library, scores_of: Callable[..., Any], x: Array, labels: Tensor
) -> Callable[[Weights], Any]:
    """Cross-entropy, written once for NumPy and for autograd's copy of it."""
    rows = np.arange(len(x))

    def loss(w: Weights) -> Tensor:
        scores = scores_of(xp, x, w)
        if special:
            totals = special.logsumexp(scores, axis=1)
        else:
            totals = xp.log(xp.sum(xp.exp(scores), axis=1))
        return xp.mean(totals - scores[rows, labels])

    return loss


def compare(
    task: str, scores_of: Callable[..., Any], w: Weights, rows: int, *, by_scipy: bool
) -> Iterator[Row]:
    rng = np.random.default_rng(rows)
    data = rng.normal(size=(rows, INPUTS)), rng.integers(CLASSES, size=rows)
    loss = loss_in(np, by_scipy and scipy.special, scores_of, *data)
    peer = autograd.grad(
        loss_in(autograd.numpy, by_scipy and autograd.scipy.special, scores_of, *data)
    )
    plain, _ = median_time(partial(loss, w), REPEATS)
    mine, found = median_time(partial(talweg.gradient, loss, w), REPEATS)
    theirs, expected = median_time(partial(peer, w), REPEATS)
    for name in w:
        require_close(f"the gradient by {name}", found[name], expected[name], 1e-13)
    title = f"{task}, {rows:,} rows{', with logsumexp' * by_scipy}"
    row = within_row(title, mine, "The loss itself", plain, goal=4)
    yield row if rows >= LEAST_ROWS_FOR_GOAL else replace(row, goal="", verdict="")
    yield faster_row(title, mine, "autograd", theirs, goal=1)


def run() -> Iterator[Row]:
    rng = np.random.default_rng(0)

    def drawn(**shapes: tuple[int, ...]) -> Weights:
        return {name: rng.normal(0, 0.1, shape) for name, shape in shapes.items()}

    linear = drawn(W=(INPUTS, CLASSES), b=(CLASSES,))
    network = drawn(W=(INPUTS, HIDDEN), b=(HIDDEN,), V=(HIDDEN, CLASSES), c=(CLASSES,))
    for rows in BATCHES:
        for by_scipy in (False, True):
            yield from compare("Softmax regression", linear_scores, linear, rows, by_scipy=by_scipy)
            yield from compare("64-32-10 network", network_scores, network, rows, by_scipy=by_scipy)
