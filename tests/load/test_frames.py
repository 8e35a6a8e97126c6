"""A frame as the table."""

import pandas as pd
import pytest

import fitline
from fitline.load import load
from fitline.table.params import ReadParams
from fitline.table.store import Memory
from tests.helpers import numeric_table


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize(
    ("rows", "expected"),
    [(1, [1]), (100, [100]), (101, [51, 50]), (400, [200, 200]), (401, [101] * 3 + [98])],
)
def test_it_is_cut_into_even_parts(rows, expected):
    table = load(numeric_table(rows=401)[:rows, :2], ReadParams(), Memory())
    assert [part.rows for part in table.summary.parts] == expected


def test_a_narrow_frames_parts_are_no_longer_than_suits_the_cache():
    table = load(numeric_table(rows=600_000)[:, :2], ReadParams(), Memory())
    assert [part.rows for part in table.summary.parts] == [150_000] * 4


def test_a_wide_frames_parts_have_at_most_eight_times_a_files_cells(monkeypatch):
    monkeypatch.setattr("fitline.load.source.PART_CELLS", 1000)
    table = load(numeric_table(rows=640, columns=99), ReadParams(), Memory())
    assert [part.rows * 100 for part in table.summary.parts] == [8000] * 8


def test_a_repeated_name_is_not_passed_over_in_silence(caplog):
    table = numeric_table().to_pandas()
    twice = pd.concat([table["v0"] ** 2, table], axis=1)
    fitline.fit(table).predict(twice)
    assert "the first was read: v0" in caplog.text
    caplog.clear()
    fitline.fit(twice).predict(twice)
    assert "as in v0_2" in caplog.text and "the first was read" not in caplog.text
