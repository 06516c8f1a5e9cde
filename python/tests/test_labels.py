"""Groups are the same whichever container holds their labels."""

import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import talweg

MIDNIGHT = pd.Timestamp("2024-03-01")
# Two labels and a missing one.
LABELS = {
    "text": pd.Series(["b", "a", None]),
    "categories": pd.Series(["b", "a", None], dtype="category"),
    "booleans": pd.Series([True, False, None], dtype="boolean"),
    "integers": pd.Series([100_000, -2, None], dtype="Int64"),
    "long integers": pd.Series([2**62 + 1, 2**62 + 2, None], dtype="Int64"),
    "long categories": pd.Series([2**62 + 1, 2**62 + 2, None], dtype="Int64").astype("category"),
    "uint64": pd.Series([2**64 - 1, 2**64 - 2, None], dtype="UInt64"),
    "float32": pd.Series([0.1, 2.7, None], dtype="float32"),
    "dates": pd.Series([dt.date(2024, 3, 1), dt.date(2024, 3, 2), None]),
    "midnights": pd.Series([MIDNIGHT, MIDNIGHT + pd.Timedelta("1D"), None]),
    "hours": pd.Series([MIDNIGHT, MIDNIGHT + pd.Timedelta("6h"), None]),
    "fractions": pd.Series([MIDNIGHT, MIDNIGHT + pd.Timedelta("250ms"), None]),
    "nanoseconds": pd.Series([MIDNIGHT, MIDNIGHT + pd.Timedelta("1ns"), None]),
    "zoned": pd.Series(pd.to_datetime(["2024-03-01", "2024-07-01", None]).tz_localize("CET")),
    "days": pd.Series(pd.to_timedelta(["1D", "2D", None])),
    "durations": pd.Series(pd.to_timedelta(["1D", "-90s", None])),
    "short durations": pd.Series(pd.to_timedelta(["1.25s", "2.5s", None])),
}
CONTAINERS = {
    "pandas": lambda frame: frame,
    "arrow": lambda frame: pa.concat_tables([pa.table(frame)[:4], pa.table(frame)[4:]]),
    "polars": pl.from_pandas,
}


def frame_of(labels):
    x = np.tile([1.0, 2, 3], 3)
    return pd.DataFrame({"g": labels.repeat(3).array, "x": x, "y": x * np.repeat([2, 5, 90], 3)})


def slopes(result):
    return {group["group"]: round(group["parameters"]["k"], 6) for group in result.groups}


@pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)
@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
def test_a_table_has_the_groups_of_its_csv_file(labels, container, tmp_path):
    frame = frame_of(labels)
    frame.to_csv(tmp_path / "same.csv", index=False)
    from_file = talweg.fit("y ~ k*x", tmp_path / "same.csv", by="g")
    result = talweg.fit("y ~ k*x", container(frame), by="g")
    assert slopes(result) == slopes(from_file)
    assert (sorted(slopes(result).values()), result.rows_skipped) == ([2, 5], 3)
    # Alone, the first label may be written shorter than it was beside the second.
    assert from_file.predict(container(frame[:2])).predicted == pytest.approx([2, 4])


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (["a", "b", np.nan], ["a", "b"]),
        ([2**62 + 1, 2**62 + 2, np.nan], [str(2**62 + 1), str(2**62 + 2)]),
        ([0.0, 1, None], ["0", "1"]),
        (np.array([-0.0, 1, np.nan]), ["0", "1"]),
        (np.array(["é".encode(), b"b", b""]), ["é", "b"]),
        (np.ma.array([True, False, True], mask=[0, 0, 1]), ["True", "False"]),
        (np.ma.array([2**62, 2**62 + 1, 7], mask=[0, 0, 1]), [str(2**62), str(2**62 + 1)]),
        (np.ma.array(["a", "b", "a"], mask=[0, 0, 1])[:, None], ["a", "b"]),
        (pd.PeriodIndex(["2024-01", "2024-02", None], freq="M"), ["2024-01", "2024-02"]),
    ],
)
@pytest.mark.parametrize("model", ["y ~ k*x", lambda x, k: k * x])
def test_labels_in_lists_and_arrays(model, labels, names):
    labels = labels * 2 if isinstance(labels, list) else labels[[0, 1, 2] * 2]
    data = {"g": labels, "x": [1, 1, 1, 2, 2, 2], "y": [2, 5, 90, 4, 10, 180]}
    assert slopes(talweg.fit(model, data, by="g")) == dict(zip(names, [2, 5], strict=True))


def test_booleans_find_their_groups_in_any_letter_case(tmp_path):
    (tmp_path / "r.csv").write_text("g,x,y\nTRUE,1,2\nTRUE,2,4\nFALSE,1,5\nFALSE,2,10\n")
    result = talweg.fit("y ~ k*x", tmp_path / "r.csv", by="g")
    assert result.predict({"g": [False, True], "x": [1, 1]}).predicted == pytest.approx([5, 2])


def test_long_integers_stay_apart_in_a_table_of_one_column():
    frame = frame_of(LABELS["long integers"])
    result = talweg.fit("y ~ k*x", {**frame, "g": frame[["g"]]}, by=["g"])
    assert slopes(result) == {str(2**62 + 1): 2, str(2**62 + 2): 5}


def test_a_column_may_be_both_label_and_predictor():
    data = {"g": np.array([True, True, False, False]), "x": [1, 2, 1, 2], "y": [3, 5, 5, 10]}
    assert sorted(slopes(talweg.fit("y ~ k*x + g", data, by="g")).values()) == [2, 5]
