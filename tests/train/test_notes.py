"""Rows that decide a fit or a score."""

import numpy as np
import pytest

from tests.helpers import BOSTON, CASES, boston


def test_a_mistyped_year_is_named(fit_all):
    result = fit_all(CASES / "mistyped-year.csv")
    (note,) = result.model["notes"]
    assert "line 11 (day is " in note and "l2" not in note
    assert "line 11 (see day)" in result.model["public_notes"][0]


@pytest.mark.parametrize("column", ["NOX", "LSTAT", "MEDV"])
@pytest.mark.parametrize("is_training", [True, False])
def test_one_wild_cell_is_named(run, column, is_training):
    row = int(np.flatnonzero(run(BOSTON).is_training == is_training)[7])
    table = boston()
    table[row, column] = 123456
    notes = [line for line in run(table, lr="auto").output.splitlines() if line.startswith("Note")]
    assert len(notes) == 1 and f'line {row + 2} ({column} is "123456")' in notes[0]


@pytest.mark.parametrize("seed", range(8))
def test_boston_gets_no_note(run, seed):
    assert "Note" not in run(BOSTON, seed=seed).output
