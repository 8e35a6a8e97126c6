"""Looking back along series, against pandas and plain loops."""

from itertools import groupby

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fitline.past.windows import Runs, moving_max, moving_mean, seasonal_mean

gappy = st.lists(st.one_of(st.floats(-99, 99), st.just(np.nan)), min_size=1, max_size=40)


@given(values=gappy, steps=st.integers(1, 50))
def test_a_moving_mean_equals_that_of_pandas(values, steps):
    expected = pd.Series(values).rolling(steps, min_periods=1).mean()
    np.testing.assert_allclose(moving_mean(np.array([values]), steps)[0], expected, atol=1e-9)


@given(values=gappy, steps=st.integers(1, 50))
def test_a_moving_maximum_equals_that_of_pandas(values, steps):
    expected = pd.Series(values).rolling(steps, min_periods=1).max()
    np.testing.assert_array_equal(moving_max(np.array([values]), steps)[0], expected)


@given(values=gappy, season=st.integers(1, 9))
def test_a_seasonal_mean_equals_the_plain_loop(values, season):
    for step, found in enumerate(seasonal_mean(np.array([values]), season, 4)[0]):
        known = sorted(value for value in values[step::-season][:4] if not np.isnan(value))
        kept = known[1:-1] if len(known) > 2 else known
        assert found == pytest.approx(np.mean(kept) if kept else np.nan, abs=1e-9, nan_ok=True)


@given(values=st.lists(st.sampled_from([0.0, 0.0, 0.0, 1.0]), min_size=1, max_size=40))
def test_stuck_runs_are_those_of_the_plain_loop(values):
    expected, longest = [], 1
    for length in (len(list(run)) for _, run in groupby(values)):
        expected += [length > 2 * longest] * length
        longest = max(longest, length)
    assert Runs(np.array([values])).are_stuck()[0].tolist() == expected
