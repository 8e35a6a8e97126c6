"""Each heuristic of the search must earn its place."""

import pytest

from benchmarks.situations import HEURISTICS


@pytest.mark.slow
@pytest.mark.parametrize("name", HEURISTICS)
def test_the_search_does_worse_without_it(name):
    assert HEURISTICS[name].gain(seeds=range(6)) > 1.01
