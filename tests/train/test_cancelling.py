"""Effects that nearly cancel."""

import numpy as np
import polars as pl
import pytest

from tests.train.helpers import case, fit


def test_effects_that_cancel_are_ranked_by_their_sum():
    table = case("twins")
    model = fit(table)
    parts, effects = model.explain(table), {e.name: e.importance for e in model.file.effects}
    together = (parts["minutes"] + parts["charge"]).std(ddof=0)
    assert max(effects, key=effects.get) == "plan"
    assert [effects["minutes"], effects["charge"]] == pytest.approx([together] * 2, rel=1e-4)
    assert "charge, minutes nearly cancel" in model.file.notes[-1]
    assert "minutes, net of charge" in repr(model)


def test_five_effects_may_cancel():
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 5))
    table = pl.DataFrame(x, list("abcde"), orient="row").with_columns(
        total=x[:, :4].sum(axis=1) + random.normal(0, 0.01, 200)
    )
    y = 50 * (table["total"] - x[:, :4].sum(axis=1)) + x[:, 4] + random.normal(0, 0.1, 200)
    effects = {effect.name: effect for effect in fit(table.with_columns(y=y)).file.effects}
    assert effects["total"].cancels == list("abcd") and not effects["e"].cancels
    assert effects["total"].importance == pytest.approx(0.5, abs=0.1)
