"""Each recorded operation against differences of NumPy's own, on random shapes."""

import copy
import threading

import numpy as np
import pandas as pd
import pytest
from scipy import special
from scipy.special import logsumexp

import talweg
from talweg._autodiff import Recording, Untraceable
from talweg._autodiff.recorded import FUNCTIONS, UFUNCS

SEEDS = range(4)


def shape_of(rng, least=0, most=3):
    return tuple(rng.integers(1, 5, rng.integers(least, most + 1)).tolist())


def check(function, *arrays):
    """The value is NumPy's, and both sweeps agree with central differences."""
    arrays = [np.asarray(array)[()] for array in arrays]
    recording = Recording(lambda given: function(*given), copy.deepcopy(arrays))
    expected = np.asarray(function(*copy.deepcopy(arrays)), float)
    assert recording.value.shape == expected.shape
    assert recording.value == pytest.approx(expected, rel=1e-12, abs=1e-14)

    columns = []
    for place, array in enumerate(arrays):
        for index in np.ndindex(array.shape):
            ends = []
            for step in (1e-6, -1e-6):
                moved = [np.array(each) for each in arrays]
                moved[place][index] += step
                ends.append(np.ravel(function(*(each[()] for each in moved))).astype(float))
            columns.append((ends[0] - ends[1]) / 2e-6)
    slopes = np.array(columns).T
    rows = [recording.row(row) for row in range(len(slopes))]
    assert np.reshape(rows, slopes.shape) == pytest.approx(slopes, rel=2e-6, abs=2e-7)
    columns = [recording.column(column) for column in range(slopes.shape[1])]
    assert pytest.approx(slopes, rel=2e-6, abs=2e-7) == np.array(columns).T


def broadcastable(rng):
    whole = shape_of(rng)
    return [
        tuple(n if rng.random() < 0.7 else 1 for n in whole[rng.integers(len(whole) + 1) :])
        for _ in range(2)
    ]


@pytest.mark.parametrize("name", sorted(UFUNCS.keys() - {"matmul"}))
def test_each_ufunc(name):
    ufunc = getattr(np if isinstance(getattr(np, name, None), np.ufunc) else special, name)
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        low = 1.1 if name == "arccosh" else 0.1
        arrays = [rng.uniform(low, low + 0.8, shape) for shape in broadcastable(rng)[: ufunc.nin]]
        check(ufunc, *arrays)
        if ufunc.nin == 2:
            check(lambda a, b=arrays[1]: ufunc(a, b), arrays[0])
            check(lambda b, a=arrays[0]: ufunc(a, b), arrays[1])


def written(a, key, source):
    result = a.copy()
    result[key] = source
    return result


# Each takes an array of one to three axes, and one of its axes.
ALONG_AN_AXIS = {
    "sum": lambda a, k: np.sum(a, k) + a.sum() + a.sum(axis=(k,), keepdims=True).sum(),
    "mean": lambda a, k: a.mean(k) * np.mean(a),
    "max": lambda a, k: np.max(a, k, keepdims=True) + a.max() + np.amax(a),
    "min": lambda a, k: a.min(k) + np.amin(a),
    "prod": lambda a, k: np.prod(a, k) + np.prod(a * (a > 0)),
    "var": lambda a, k: np.var(a, k) + np.std(np.append(a, 3), ddof=1),
    "nansum": lambda a, k: np.nansum(np.sqrt(a), k) + np.nanmean(np.append(np.log(a), 1)),
    "nan_to_num": lambda a, k: np.nan_to_num(np.sqrt(a), nan=2),
    "average": lambda a, k: np.average(a, k, np.arange(1, a.shape[k] + 1)) + np.average(a),
    "median": lambda a, k: np.median(a, k) + np.median(a),
    "norm": lambda a, k: sum(np.linalg.norm(a, order, k) for order in (None, 1, 2, 3, np.inf)),
    "whole norm": lambda a, k: np.linalg.norm(a),
    "cumsum": lambda a, k: np.cumsum(a, k) + a.cumsum()[-1],
    "cumprod": lambda a, k: np.cumprod(a, k),
    "reduce": lambda a, k: np.add.reduce(a) * np.maximum.reduce(a, axis=None),
    "outer ufunc": lambda a, k: np.subtract.outer(a, a.ravel()[:2]),
    "logsumexp": lambda a, k: logsumexp(a, k) + special.logsumexp(a),
    "weighted logsumexp": lambda a, k: logsumexp(a, axis=k, b=a * a, keepdims=True),
    "softmax": lambda a, k: special.softmax(a, axis=k) + special.softmax(a),
    "log_softmax": lambda a, k: special.log_softmax(a, k),
    "diff": lambda a, k: np.diff(np.concatenate([a, a * a, a], k), 2, k),
    "diff with ends": lambda a, k: np.diff(a, axis=k, prepend=0, append=a * a),
    "sort": lambda a, k: np.sort(a, k) * np.sort(a, None)[0],
    "reshape": lambda a, k: np.reshape(a, (-1, 1)) * np.ravel(a) + a.flatten().reshape((1, -1)),
    "axes": lambda a, k: np.squeeze(np.expand_dims(a, k)) * np.atleast_2d(a).sum(),
    "atleast_1d": lambda a, k: np.atleast_1d(a.sum()),
    "transpose": lambda a, k: a.T.T + np.transpose(a, np.roll(range(a.ndim), 1)).sum(),
    "swapaxes": lambda a, k: np.moveaxis(a.swapaxes(0, k), k, -1),
    "flip": lambda a, k: np.flip(a, k) * np.roll(a, 1, k) + np.flipud(a),
    "tile": lambda a, k: np.tile(a, 2).ravel() * np.repeat(a, 2, k).ravel(),
    "take": lambda a, k: np.take(a, [0, -1, 0], k),
    "take_along_axis": lambda a, k: np.take_along_axis(a, np.argsort(-a, k), k),
    "delete": lambda a, k: np.delete(np.insert(a, 0, a.sum(), k), -1, k),
    "pad": lambda a, k: np.pad(a, 1) * np.pad(a, 1, "edge"),
    "broadcast_to": lambda a, k: np.broadcast_to(a, (2, *a.shape)),
    "stack": lambda a, k: np.stack([a, np.ones(a.shape), a * a], axis=k),
    "hstack": lambda a, k: np.hstack([a, a]).ravel() * np.vstack((a, a * a)).ravel(),
    "dstack": lambda a, k: np.dstack([a, a]).ravel() * np.column_stack([a.ravel()] * 2).ravel(),
    "split": lambda a, k: np.split(np.concatenate([a, a * a], k), 2, k)[1],
    "array_split": lambda a, k: np.array_split(a, 3, k)[0] + np.split(a, [0], k)[1].sum(),
    "slices": lambda a, k: a[::-1][..., None, 0] + a[-1].sum(),
    "index arrays": lambda a, k: a[[0, 0, -1]] * a[(0,) * a.ndim],
    "index tuples": lambda a, k: a[(0, 0, -1),],
    "tests of type": lambda a, k: a * isinstance(a, np.ndarray) + np.isscalar(a.sum()),
    "mask": lambda a, k: np.sum(a[a > 0] ** 2),
    "where": lambda a, k: np.where(a > 0, np.sqrt(a), a * a),
    "clip": lambda a, k: np.clip(a, -0.5, 0.5) + a.clip(0, None) + np.clip(0.1, a, a + 1),
    "sinc": lambda a, k: np.sinc(a) + np.sinc(a / 1000),
    "polyval": lambda a, k: np.polyval(a.ravel()[:3], a) + np.polyval([1, 2], a),
    "like": lambda a, k: np.ones_like(a) + np.full_like(a, a.sum()) + np.real(np.copy(a)),
    "assign": lambda a, k: written(a, 0, a[-1] ** 2) * written(np.empty_like(a), ..., a),
    "assign by array": lambda a, k: written(a, [0, 0], a[[-1, 0]] * 2) + written(a, a < 0, 1),
    "operators": lambda a, k: (2 - a) / (3 + abs(a)) ** 2 + 2**a - (+a) % 5 + (-a) // 7,
    "elements": lambda a, k: np.exp(np.array([x * x for x in a.ravel().tolist()])) @ a.ravel(),
    "asarray": lambda a, k: np.sum(np.asarray(a) ** 2, k),
    "list": lambda a, k: [a.sum().item(), 1.0, max(a.ravel())],
}


@pytest.mark.parametrize("name", ALONG_AN_AXIS)
def test_each_function_of_an_array(name):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        a = rng.normal(size=shape_of(rng, least=1))
        axis = int(rng.integers(-a.ndim, a.ndim))
        with np.errstate(invalid="ignore"):
            check(lambda x, axis=axis: ALONG_AN_AXIS[name](x, axis), a)


def definite(a):
    return a @ np.swapaxes(a, -1, -2) + np.eye(a.shape[-1])


# Each letter is an axis of a random length.
OF_MATRICES = [
    *[
        (np.matmul, s)
        for s in ("i,i", "ij,j", "i,ij", "ij,jk", "bij,jk", "ij,bjk", "bij,j", "i,bij")
    ],
    *[(np.dot, s) for s in (",i", "i,i", "ij,jk", "bij,j", "ij,bjk")],
    (np.inner, "ij,kj"),
    (np.vdot, "ij,ij"),
    (np.outer, "ij,k"),
    (np.tensordot, "bij,ijk"),
    (lambda a, b: np.tensordot(a, b, ([0], [1])), "ij,ki"),
    *[(lambda a, v, m=m: np.convolve(a, v, m), "i,j") for m in ("full", "same", "valid")],
    (lambda a, b: np.einsum("ij,kj->ik", a, b), "ij,kj"),
    (lambda a, b: np.einsum("ji,jk", a, b, optimize=True), "ji,jk"),
    (lambda a, b, c: np.einsum("bi,ij,bj->b", a, b, c), "bi,ij,bj"),
    (lambda a, b: np.einsum("...i,...ij->...", a, b), "bi,kbij"),
    (lambda a, b: np.einsum("ij,ij->i", a[:1], b), "ij,ij"),
    (lambda a: np.einsum("iij->j", a), "iij"),
    (lambda a: np.trace(a) + np.diag(np.diag(a)) + np.tril(a) * np.triu(a) + np.fliplr(a), "ii"),
    (lambda a: np.diagonal(a, 0, 1, 2), "bij"),
    (lambda a: np.linalg.norm(a, "fro"), "ij"),
    *[(lambda a, b: np.linalg.solve(definite(a) + a, b), s) for s in ("ii,i", "bii,ik", "bii,i")],
    (lambda a: np.linalg.inv(definite(a) + a), "bii"),
    (lambda a: np.linalg.det(a) + np.linalg.slogdet(a)[1], "bii"),
    (lambda a: np.linalg.cholesky(definite(a) + a / 10), "bii"),
    (lambda a: np.linalg.cholesky(definite(a) + a / 10, upper=True), "ii"),
]


@pytest.mark.parametrize(("function", "shapes"), OF_MATRICES)
def test_each_function_of_matrices(function, shapes):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        lengths = dict(zip("bijk", rng.integers(1, 5, 4).tolist(), strict=True))
        arrays = [rng.normal(size=[lengths[k] for k in term]) for term in shapes.split(",")]
        check(function, *arrays)
        for place in range(len(arrays)):
            check(lambda x, a=arrays, k=place: function(*a[:k], x, *a[k + 1 :]), arrays[place])


def test_every_differentiated_function_is_tested(monkeypatch):
    unused = {
        function
        for function, rule in FUNCTIONS.items()
        if "_stepwise" not in repr(rule) and "_equality" not in repr(rule)
    }
    for function, rule in FUNCTIONS.items():

        def noting(*arguments, function=function, rule=rule, **options):
            unused.discard(function)
            return rule(*arguments, **options)

        monkeypatch.setitem(FUNCTIONS, function, noting)
    for function in ALONG_AN_AXIS.values():
        Recording(lambda given, f=function: f(given[0], 0), [np.ones((2, 2))])
    for function, shapes in OF_MATRICES:
        arrays = [np.random.default_rng(0).normal(size=(2,) * len(t)) for t in shapes.split(",")]
        Recording(lambda given, f=function: f(*given), arrays)
    assert not unused


def same_array(x):
    a = b = 2 * x
    b += x * x
    return a


def through_a_slice(x):
    a = x * x
    a[1:] += x[:-1]
    row = a[0]
    a *= x
    return a + row


def through_a_reshape(x):
    a = x * x
    flat, turned = a.reshape(-1), a.T
    flat[1] = x[2, 1]
    turned[0] *= 3
    return a * flat.sum()


def not_through_a_copy(x):
    a = x * x
    a.T.reshape(-1)[0] = 7
    a[[0, 1]][0] = 7
    return a


def numbers_do_not_change(x):
    first = total = x[0, 0]
    total += x[1, 1]
    return first * total


def a_reused_buffer(x):
    power, total = np.ones((3, 2)), 0
    for k in range(3):
        total = total + x[k, 0] * power
        power *= np.arange(2, 4)
    return total


def masks_add_as_or(x):
    return x * ((x > 0) + (x > 0.5))


def filled_in_a_loop(x):
    states = np.zeros_like(x)
    for k in range(1, 3):
        states[k] = np.sin(states[k - 1] + x[k])
    return states


@pytest.mark.parametrize(
    "function",
    [
        same_array,
        through_a_slice,
        through_a_reshape,
        not_through_a_copy,
        numbers_do_not_change,
        a_reused_buffer,
        masks_add_as_or,
        filled_in_a_loop,
    ],
)
def test_a_write_has_the_meaning_that_it_has_in_numpy(function):
    check(function, np.random.default_rng(0).normal(size=(3, 2)))


def test_slopes_at_zero():
    assert talweg.gradient(lambda v: special.xlogy(v[0], v[1]), [0, 2]) == pytest.approx(
        [np.log(2), 0]
    )
    assert talweg.derivative(np.sinc, 0) == 0
    assert talweg.hessian(lambda v: np.sinc(v[0]), [0]).item() == pytest.approx(-(np.pi**2) / 3)
    assert list(talweg.gradient(lambda v: np.sqrt(v @ v) ** 2 + np.sum(v**0), [0, 0])) == [0, 0]
    assert talweg.gradient(np.linalg.det, [[1, 2], [2, 4]]) == pytest.approx(
        np.array([[4, -2], [-2, 1]])
    )


LARGE = np.ones(20_000)


def overwriting_a_large_constant(x):
    total = np.sum(x[0] * LARGE)
    LARGE[0] = 1
    return total


def overwriting_through_a_view(x):
    buffer = np.ones(20_000)
    view = buffer[:]
    total = np.sum(x[0] * buffer)
    view[:] = 2
    return total


def into_a_plain_array(x):
    total = np.zeros(2)
    total += x
    return total.sum()


def writing_behind_asarray(x):
    doubled = 2 * x
    same = np.asarray(doubled[:2])
    doubled += x
    return same.sum()


def swallowing_the_stop(x):
    try:
        return float(x[0]) * x[1]
    except BaseException:
        return x[1]


@pytest.mark.parametrize(
    ("function", "named"),
    [
        (lambda x: float(x[0]), "float"),
        (lambda x: np.fft.fft(x).real.sum(), "np.fft.fft"),
        (lambda x: special.y0(x).sum(), "y0"),
        (lambda x: x.astype("f4").sum(), "float32"),
        (lambda x: abs(x * 1j).sum(), "complex"),
        (lambda x: (pd.Series([1, 2]) * x).sum(), "Series"),
        (lambda x: (x * np.ma.array([1, 2], mask=[0, 1])).sum(), "MaskedArray"),
        (lambda x: np.asarray(x, float).sum(), "np.asarray"),
        (lambda x: np.sum(np.ones((5000, 2)) @ np.asarray(x)), "np.asarray"),
        (lambda x: float(f"{x[0]}") + x[1], "formatting"),
        (lambda x: len(x.tobytes()) * x[0], "tobytes"),
        (lambda x: np.sum(x, where=[True, False]), "np.sum with these arguments"),
        (overwriting_a_large_constant, "read-only"),
        (overwriting_through_a_view, "a write to a large array"),
        (into_a_plain_array, "writing np.add"),
        (writing_behind_asarray, "np.asarray"),
        (swallowing_the_stop, "float"),
    ],
)
def test_a_trace_that_stops_names_the_operation(function, named):
    with pytest.raises(Untraceable, match=named):
        Recording(lambda given: function(*given), [np.array([0.5, 1.5])])
    assert LARGE.flags.writeable


def test_arrays_that_the_function_keeps_act_as_plain_ones(capsys):
    points, losses = [], []

    def loss(x):
        value = np.sum((x - 1) ** 2)
        points.append(x.copy())
        losses.append(value)
        print(f"{value:.2f}")
        return value

    assert talweg.minimize(loss, [3, 0]).derivatives == "traced"
    assert capsys.readouterr().out.startswith("5.00\n")
    assert np.array(points).dtype == np.array(losses).dtype == float
    assert (float(losses[0]), list(2 * points[0]), points[0].sum()) == (5, [6, 0], 3)


def test_scipy_is_as_it_was_during_a_trace_and_after():
    code, seen = logsumexp.__code__, []

    def loss(x):
        other = threading.Thread(target=lambda: seen.append(logsumexp([1, 1], return_sign=True)))
        other.start()
        other.join()
        return logsumexp(x)

    assert talweg.gradient(loss, [0, 0]) == pytest.approx([0.5, 0.5])
    assert seen == [logsumexp([1, 1], return_sign=True)]
    assert logsumexp.__code__ is code
