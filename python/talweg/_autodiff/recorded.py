"""The array that a function is called with when it is differentiated."""

import weakref
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from talweg._autodiff.entries import Selection
from talweg._autodiff.tape import Entry, Shape, Tape

Rule = Callable[..., Any]
# By the names of NumPy's and scipy.special's ufuncs, and by NumPy's other functions themselves.
UFUNCS: dict[str, Rule] = {}
FUNCTIONS: dict[Any, Rule] = {}
# The methods and operators that are no plain call of one of those, by name.
METHODS: dict[str, Rule] = {}

# An array of objects goes on element by element, a thousand times slower than NumPy. So only a
# small one is made, and only some milliseconds of work may follow.
MOST_ELEMENTS = 200
ENTRIES_AFTER_SPLITTING = 3000

_FLOAT = np.dtype(float)
_AS_FUNCTIONS = {
    "all", "any", "argmax", "argmin", "argsort", "cumprod", "cumsum", "diagonal", "dot", "max",
    "mean", "min", "nonzero", "prod", "ravel", "repeat", "round", "squeeze", "std", "sum",
    "swapaxes", "take", "trace", "var",
}  # fmt: skip
_REDUCTIONS: dict[str, Rule] = {
    "add": np.sum,
    "multiply": np.prod,
    "maximum": np.max,
    "minimum": np.min,
}


def implements(*functions: Any) -> Callable[[Rule], Rule]:
    def enter(rule: Rule) -> Rule:
        FUNCTIONS.update(dict.fromkeys(functions, rule))
        return rule

    return enter


class Recorded:
    """A float64 array or number, and its slot on a tape. Once the tape is closed, it is a constant.

    A view has an `origin`: the array that it looks at, and the function that makes it from that.
    """

    __slots__ = ("__weakref__", "origin", "slot", "tape", "value", "views")
    __hash__ = None  # type: ignore[assignment]
    __pandas_priority__ = 5000  # A series then leaves its arithmetic with this to us.

    def __init__(self, tape: Tape, value: Any, entry: Entry | None) -> None:
        if value.dtype is not _FLOAT and value.dtype != _FLOAT:
            tape.stop(f"arithmetic in {value.dtype}")
        self.tape = tape
        self.value = value
        self.slot = tape.add(entry)
        self.origin: tuple[Recorded, Rule] | None = None
        self.views: list[weakref.ref[Recorded]] | None = None

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """So that `isinstance(x, np.ndarray)` and the like take the branch that they would."""
        return type(self.value)

    @property
    def shape(self) -> Shape:
        shape: Shape = self.value.shape
        return shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return int(self.value.size)

    @property
    def dtype(self) -> np.dtype[Any]:
        return _FLOAT

    @property
    def T(self) -> Any:  # noqa: N802
        return FUNCTIONS[np.transpose](self)

    @property
    def real(self) -> "Recorded":
        return self

    def __len__(self) -> int:
        return len(self.value)

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        return METHODS["getitem"](self, key) if self.tape.is_open else self.value[key]

    def __setitem__(self, key: Any, source: Any) -> None:
        if self.tape.is_open:
            METHODS["setitem"](self, key, source)
        else:
            self.value[key] = source

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if not self.tape.is_open:
            return getattr(self.value, name)
        if name in _AS_FUNCTIONS:
            return partial(getattr(np, name), self)
        if name in METHODS:
            return partial(METHODS[name], self)
        if hasattr(self.value, name):
            self.tape.stop(f".{name}")
        # On an array of objects, np.exp calls each element's method of that name.
        if name in UFUNCS:
            return partial(UFUNCS[name], getattr(np, name), self)
        raise AttributeError(f"an array has no attribute {name!r}")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        tape, name = tape_of((*inputs, *options.values())), ufunc.__name__
        if tape is None:
            return getattr(ufunc, method)(*values_of(inputs), **values_of(options))
        if "out" in options:
            tape.stop(f"writing np.{name} into an array, as += does to one made by np.zeros")
        if method == "reduce" and name in _REDUCTIONS:
            return _REDUCTIONS[name](*inputs, **{"axis": 0, **options})
        if name not in UFUNCS or method not in ("__call__", "outer") or options:
            tape.stop(name if method == "__call__" else f"{name}.{method}")
        if method == "outer":
            first, second = inputs
            inputs = np.reshape(first, np.shape(first) + (1,) * np.ndim(second)), second
        return UFUNCS[name](ufunc, *inputs)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        tape = tape_of((*arguments, *options.values()))
        if tape is None:
            return function(*values_of(arguments), **values_of(options))
        if function not in FUNCTIONS:
            tape.stop(_name_of(function))
        try:
            return FUNCTIONS[function](*values_of(arguments, tape), **values_of(options, tape))
        except TypeError:
            tape.stop(f"{_name_of(function)} with these arguments")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if not self.tape.is_open:
            return np.array(self.value, dtype)
        operation = "np.asarray or np.array, which many of SciPy's functions call"
        if (dtype is not None and np.dtype(dtype).kind != "O") or self.size > MOST_ELEMENTS:
            self.tape.stop(operation)
        elements = np.empty(self.shape, object)
        for index in np.ndindex(self.shape):
            elements[index] = self[index]
        if self.ndim > 0:
            self.tape.allow_only(ENTRIES_AFTER_SPLITTING, operation)
            # After np.asarray a write to either array reaches the other, which here it would not.
            elements.flags.writeable = bool(copy)
            base = self
            while base.origin:
                base = base.origin[0]
            self.tape.split.add(base.slot)
        return elements

    def __float__(self) -> float:
        if self.tape.is_open:
            self.tape.stop("float(), which the math module and a store into a plain array call")
        return float(self.value)

    # These are constant between jumps, so they carry no derivative.
    def __bool__(self) -> bool:
        return bool(self.value)

    def __int__(self) -> int:
        return int(self.value)

    def __round__(self, digits: int | None = None) -> Any:
        return round(self.value, digits)

    def __format__(self, specification: str) -> str:
        # The text may be a simulation's input, through which the value comes back unseen.
        self.tape.printed.add(self.slot)
        return format(self.value, specification)

    def __repr__(self) -> str:
        return format(self, "")

    def __copy__(self) -> Any:
        return self.copy()

    def __deepcopy__(self, _: Any) -> Any:
        return self.copy()

    def __reduce__(self) -> Any:
        if self.tape.is_open:
            self.tape.stop("pickling")
        return self.value.__reduce__()


def _name_of(function: Rule) -> str:
    return f"{function.__module__}.{function.__name__}".replace("numpy", "np")


def tape_of(nested: Iterable[Any]) -> Tape | None:
    """The open tape of the first array in these lists that has one."""
    for item in nested:
        if type(item) is Recorded:
            if item.tape.is_open:
                return item.tape
        elif isinstance(item, (list, tuple)) and (tape := tape_of(item)):
            return tape
    return None


def values_of(nested: Any, but_on: Tape | None = None) -> Any:
    """The same lists and dicts, with plain values in place of arrays that are not on that tape."""
    kind = type(nested)
    if kind is Recorded:
        return nested if nested.tape is but_on else nested.value
    if kind is list or kind is tuple:
        return kind([values_of(item, but_on) for item in nested])
    if kind is dict:
        return {key: values_of(item, but_on) for key, item in nested.items()}
    return nested


def operand(tape: Tape, given: Any) -> Any:
    """As an array on this tape, or else as a plain array or number."""
    if type(given) is Recorded:
        if given.tape is tape:
            return given
        if given.tape.is_open:
            given.tape.stopped_by = "another call of Talweg inside the function"
            tape.stop("an array of another trace")
        return given.value
    if isinstance(given, (float, int, np.generic)):
        return given
    if isinstance(given, (list, tuple, range)):
        if tape_of(given):
            return FUNCTIONS[np.stack]([operand(tape, item) for item in given])
        given = np.asarray(values_of(given))
    if type(given) not in (np.ndarray, np.memmap):
        # A series aligns by its index, and a masked array or a matrix has its own arithmetic too.
        tape.stop(f"arithmetic with a {type(given).__name__}, which is no plain array")
    if given.dtype.kind == "O":
        elements = list(given.ravel())
        if not all(isinstance(element, Recorded | float | int) for element in elements):
            tape.stop("an array of objects")
        return np.reshape(operand(tape, elements), given.shape)
    return given


def value_of(given: Any) -> Any:
    return given.value if type(given) is Recorded else given


def operands(*given: Any) -> tuple[Tape, list[Any]]:
    """For a rule, which is called with at least one array on an open tape."""
    tape = tape_of(given)
    assert tape is not None
    return tape, [operand(tape, item) for item in given]


def selected(function: Rule, *given: Any) -> Recorded:
    """For any function that only moves and repeats the elements of its arguments, or sets zeros.

    Run on their serial numbers, it shows where each one goes.
    """
    tape, arrays = operands(*given)
    recorded, numbers, first = [], [], 1
    for array in arrays:
        if isinstance(array, Recorded):
            recorded.append((array.slot, array.shape))
            numbers.append(np.arange(first, first + array.size).reshape(array.shape))
            first += array.size
        else:
            numbers.append(np.zeros(np.shape(array), int))
    value = function(*map(value_of, arrays))
    return Recorded(tape, value, Selection(recorded, np.asarray(function(*numbers))))
