"""Each heuristic of the search must earn its place."""

import pytest

from benchmarks.situations import HEURISTICS


@pytest.mark.slow
@pytest.mark.parametrize("name", HEURISTICS)
def test_the_search_does_worse_without_it(name):
    gain = HEURISTICS[name].gain
    # A large gain shows at once. A small one is the geometric mean of six tables.
    first = gain(seeds=range(2))
    assert first > 1.2 or (first * gain(seeds=range(2, 6)) ** 2) ** (1 / 3) > 1.01
