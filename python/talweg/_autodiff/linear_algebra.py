"""Rules for products, solves and decompositions (Giles, 2008; for Cholesky, Murray, 2016)."""

import string
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from talweg._autodiff.entries import Linear, unbroadcast
from talweg._autodiff.recorded import UFUNCS, Recorded, Rule, implements, operands, value_of
from talweg._autodiff.reductions import reduced
from talweg._autodiff.shapes import as_view
from talweg._autodiff.tape import Shape


def _transposed(matrices: Any) -> Any:
    return matrices.swapaxes(-1, -2)


def _multilinear(function: Rule, backward: Rule, *given: Any) -> Recorded:
    """For a function that is linear in each operand. `backward` takes the operand's place, all
    the operands, and the adjoint of the result."""
    tape, arrays = operands(*given)
    values = [a.value if isinstance(a, Recorded) else tape.keep(np.asarray(a)) for a in arrays]

    def forward(place: int, tangent: Any) -> Any:
        return function(*values[:place], tangent, *values[place + 1 :])

    links = [
        (array.slot, partial(forward, place), partial(backward, place, values))
        for place, array in enumerate(arrays)
        if isinstance(array, Recorded)
    ]
    return Recorded(tape, function(*values), Linear(links))


def _matmul_backward(place: int, values: Sequence[Any], adjoint: Any) -> Any:
    a, b = values
    shape = values[place].shape
    # A vector counts as a column on the right, and as a row on the left.
    if b.ndim == 1:
        b, adjoint = b[:, None], adjoint[..., None]
    if a.ndim == 1:
        a, adjoint = a[None], adjoint[..., None, :]
    if place == 0:
        return unbroadcast(adjoint @ _transposed(b), a.shape).reshape(shape)
    return unbroadcast(_transposed(a) @ adjoint, b.shape).reshape(shape)


UFUNCS["matmul"] = lambda _, a, b: _multilinear(np.matmul, _matmul_backward, a, b)


@implements(np.dot)
def _dot(a: Any, b: Any) -> Any:
    _, (a, b) = operands(a, b)
    if np.ndim(value_of(a)) == 0 or np.ndim(value_of(b)) == 0:
        return a * b
    return a @ b if b.ndim <= 2 else _tensordot(a, b, (-1, -2))


@implements(np.inner)
def _inner(a: Any, b: Any) -> Any:
    _, (a, b) = operands(a, b)
    return _tensordot(a, b, (-1, -1)) if np.ndim(a) and np.ndim(b) else a * b


@implements(np.vdot)
def _vdot(a: Any, b: Any) -> Any:
    _, (a, b) = operands(a, b)
    return np.ravel(a) @ np.ravel(b)


@implements(np.outer)
def _outer(a: Any, b: Any) -> Any:
    _, (a, b) = operands(a, b)
    return np.ravel(a)[:, None] * np.ravel(b)


@implements(np.tensordot)
def _tensordot(a: Any, b: Any, axes: Any = 2) -> Any:
    _, (a, b) = operands(a, b)
    of_a, of_b = (range(-axes, 0), range(axes)) if isinstance(axes, int) else axes
    left, right = list(string.ascii_lowercase[: a.ndim]), list(string.ascii_uppercase[: b.ndim])
    for i, j in zip(np.atleast_1d(of_a), np.atleast_1d(of_b), strict=True):
        right[j] = left[i]
    free = [letter for letter in left + right if (letter in left) != (letter in right)]
    return _einsum(f"{''.join(left)},{''.join(right)}->{''.join(free)}", a, b, optimize=True)


@implements(np.convolve)
def _convolve(a: Any, v: Any, mode: str = "full") -> Recorded:
    def backward(place: int, values: Sequence[Any], adjoint: Any) -> Any:
        # The other modes keep the middle of the full convolution.
        cut = values[0].size + values[1].size - 1 - adjoint.size
        full = np.pad(adjoint, (cut // 2, cut - cut // 2))
        return np.correlate(full, values[1 - place], "valid")

    return _multilinear(partial(np.convolve, mode=mode), backward, a, v)


def _explicit_subscripts(subscripts: str, shapes: Sequence[Shape]) -> tuple[list[str], str]:
    """Those of each operand and of the result, with letters in place of an ellipsis."""
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    terms = inputs.split(",")
    if not arrow:
        once = sorted(letter for letter in inputs if letter.isalpha() and inputs.count(letter) == 1)
        output = "..." + "".join(once)
    spare = "".join(letter for letter in string.ascii_letters if letter not in subscripts)
    counts = [len(s) - len(t.replace("...", "")) for t, s in zip(terms, shapes, strict=True)]
    # Broadcasting lines axes up from the last.
    *terms, output = (
        term.replace("...", spare[:count][::-1])
        for term, count in zip([*terms, output], [*counts, max(counts)], strict=True)
    )
    return terms, output


@implements(np.einsum)
def _einsum(subscripts: Any, *given: Any, optimize: Any = False) -> Recorded:
    if not isinstance(subscripts, str):
        raise TypeError("only subscripts in a string are read")
    _, arrays = operands(*given)
    terms, output = _explicit_subscripts(subscripts, [np.shape(value_of(a)) for a in arrays])

    def backward(place: int, values: Sequence[Any], adjoint: Any) -> Any:
        """The result and the operand trade places."""
        others = [k for k in range(len(terms)) if k != place]
        known = ",".join([output, *(terms[k] for k in others)])
        letters = "".join(dict.fromkeys(terms[place]))
        found = "".join(letter for letter in letters if letter in known)
        part = np.einsum(
            f"{known}->{found}", adjoint, *(values[k] for k in others), optimize=bool(optimize)
        )
        # An axis of this operand alone was summed over. One that it has twice is a diagonal.
        part = np.expand_dims(part, [k for k, letter in enumerate(letters) if letter not in found])
        total = np.zeros(values[place].shape)
        diagonal = np.einsum(f"{terms[place]}->{letters}", total) if letters else total
        whole = np.broadcast_to(part, np.broadcast_shapes(part.shape, diagonal.shape))
        diagonal[...] = unbroadcast(whole, diagonal.shape)
        return total

    function = partial(np.einsum, subscripts, optimize=optimize)
    result = _multilinear(function, backward, *arrays)
    return as_view(result, arrays[0], function) if len(arrays) == 1 else result


@implements(np.linalg.solve)
def _solve(a: Any, b: Any) -> Any:
    tape, (a, b) = operands(a, b)
    if b.ndim == 1:
        return _solve(a, b[:, None])[..., 0]
    matrix = a.value if isinstance(a, Recorded) else tape.keep(a)
    x = np.linalg.solve(matrix, value_of(b))
    # dx = A^-1 (db - dA x), so it is the residual's derivative that is solved for.
    residual = b - a @ x
    forward, backward = (partial(np.linalg.solve, m) for m in (matrix, _transposed(matrix)))
    return Recorded(tape, x, Linear([(residual.slot, forward, backward)]))


@implements(np.linalg.inv)
def _inv(a: Recorded) -> Recorded:
    y = np.linalg.inv(a.value)
    link = (a.slot, lambda t: -y @ t @ y, lambda g: -_transposed(y) @ g @ _transposed(y))
    return Recorded(a.tape, y, Linear([link]))


def _of_matrices(a: Recorded, value: Any, weights: Any) -> Recorded:
    return reduced(a, (-2, -1), False, np.asarray(value)[..., None, None], weights)


@implements(np.linalg.det)
def _det(a: Recorded) -> Recorded:
    # The cofactors, by way of the singular values, since the matrix may have no inverse.
    u, singular, vt = np.linalg.svd(a.value)
    others = np.where(np.eye(singular.shape[-1], dtype=bool), 1, singular[..., None, :]).prod(-1)
    sign = np.linalg.det(u @ vt)[..., None, None]
    return _of_matrices(a, np.linalg.det(a.value), sign * (u * others[..., None, :]) @ vt)


@implements(np.linalg.slogdet)
def _slogdet(a: Recorded) -> Any:
    result = np.linalg.slogdet(a.value)
    weights = _transposed(np.linalg.inv(a.value))
    return result._replace(logabsdet=_of_matrices(a, result.logabsdet, weights))


def _lower_half(matrices: Any) -> Any:
    """The lower triangle with half of the diagonal."""
    order = matrices.shape[-1]
    return matrices * (np.tri(order) - np.eye(order) / 2)


@implements(np.linalg.cholesky)
def _cholesky(a: Any, *, upper: bool = False) -> Any:
    """NumPy reads only one triangle, so the other has no derivative."""
    if upper:
        return _transposed(_cholesky(_transposed(a)))
    root = np.linalg.cholesky(a.value)
    inverse = np.linalg.inv(root)

    def forward(tangent: Any) -> Any:
        half = _lower_half(tangent)
        return root @ _lower_half(inverse @ (half + _transposed(half)) @ _transposed(inverse))

    def backward(adjoint: Any) -> Any:
        whole = _transposed(inverse) @ _lower_half(_transposed(root) @ adjoint) @ inverse
        return _lower_half(whole + _transposed(whole))

    return Recorded(a.tape, root, Linear([(a.slot, forward, backward)]))
