"""Each heuristic of the search must earn its place."""

import pytest

from benchmarks.situations import HEURISTICS


@pytest.mark.slow
@pytest.mark.parametrize("name", HEURISTICS)
def test_the_search_does_worse_without_it(name):
    gain = HEURISTICS[name].gain
    assert gain(seeds=range(2)) > 1.2 or gain(seeds=range(6)) > 1.01  # a large one shows at once
