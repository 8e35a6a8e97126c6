"""What the page says. The template escapes all text; the charts are Matplotlib's SVG."""

from importlib.resources import files
from typing import Any

import numpy as np
from jinja2 import Environment, StrictUndefined
from msgspec import UNSET
from scipy.special import entr

from fitline.evaluate.drawing import drawing
from fitline.evaluate.entry import Evaluation
from fitline.evaluate.side import MOST_POINTS
from fitline.model import summary
from fitline.model.predictor import Predictor
from fitline.model.wording import figure, in_words, strongest
from fitline.page.series import SeriesReport
from fitline.split import Dataset

# First used inside `drawing`, which must be the one to import Matplotlib.
lazy from fitline.page import charts, effect_charts, series_charts

MOST_MAINS, MOST_PAIRS, MOST_BARS = 60, 6, 20


def render_page(dataset: Dataset, evaluation: Evaluation) -> str:
    model, metrics = evaluation.model, evaluation.metrics
    features = {feature.name for feature in model.encoding.features}
    # On a scale of its own, a negligible effect would look like any other.
    least = max((effect.importance for effect in model.effects), default=0) / 100
    ranked = [effect for effect in strongest(model) if effect.importance > least]
    mains = [effect.name for effect in ranked if effect.name in features]
    pairs = [effect.name for effect in ranked if effect.name not in features]
    shapes = Predictor(model).shapes(mains[:MOST_MAINS] + pairs[:MOST_PAIRS])
    side, kind = evaluation.shown, dataset.split.kind
    points, response = side.sample(MOST_POINTS), model.response
    unit = response.fit_unit or model.target
    with drawing():
        panels, figures = charts.errors(side, response), {}
        if ranked:
            figures["importance"] = effect_charts.importance(ranked[:MOST_BARS], unit)
        of_series = _of_series(dataset, evaluation) if model.forecast else None
        if kind.is_ordered and evaluation.test.rows and not of_series:
            figures["forecast"] = charts.forecast(evaluation, kind.by)
        if model.interval and (fifths := metrics.coverage_by_fifth) is not UNSET:
            figures["coverage"] = charts.coverage(fifths, model.interval.coverage)
        drawn = {name: (effect_charts.effect(s), in_words(s)) for name, s in shapes.items()}
    template = files(__package__).joinpath("page.html").read_text("utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["figure"] = figure
    return environment.from_string(template).render(
        model=model,
        outcome=model.encoding.target.outcome,
        guessing_loss=_log_loss_of_guessing,
        scores=metrics.test or metrics.train,
        is_test=bool(evaluation.test.rows),
        spread=np.sqrt(side.spread / side.weight),
        mean=side.mean,
        width=np.median(points["upper"] - points["lower"]),
        split=kind.describe(),
        notes=[*model.notes, *(note.text for note in evaluation.notes)],
        panels=panels,
        figures=figures,
        series=of_series,
        unit=unit,
        tenth=model.response.percent_change(np.array(0.1)),
        mains={name: drawn[name] for name in mains if name in drawn},
        not_drawn=len(model.effects) - len(drawn),
        pairs={name: drawn[name] for name in pairs if name in drawn},
        is_sampled=side.rows > MOST_POINTS,
        worst=side.worst,
        grids=summary.grids(model),
        statistics=summary.statistics(model),
    )


def _of_series(dataset: Dataset, evaluation: Evaluation) -> dict[str, Any]:
    model, breakdown = evaluation.model, evaluation.shown.breakdown
    assert model.forecast and breakdown
    report, horizon = SeriesReport(dataset, evaluation), model.forecast.horizon
    return {
        "horizon": horizon,
        "naive": report.naive,
        "naive_rmse": breakdown.rmse(report.naive),
        "count": report.count,
        "errors": report.errors(),
        "timelines": [
            (own, series_charts.timeline(own, horizon, model.target)) for own in report.timelines()
        ],
        "by_step": series_charts.error_by_step(breakdown.by_step, report.naive, horizon),
    }


def _log_loss_of_guessing(rate: float) -> float:
    return float(entr(rate) + entr(1 - rate))
