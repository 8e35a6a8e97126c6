"""Data for the DVC plots of a fit. DVC can't render an empty file, so each has a point."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fitline.effects.shapes import Scale
from fitline.model.file import ModelFile
from fitline.model.metrics import rounded
from fitline.model.predictor import Predictor
from fitline.model.wording import strongest
from fitline.train.params import TrainParams
from fitline.train.record import Trained

Points = list[dict[str, object]]
MOST_BARS = 20
MOST_SHAPES = 9
# DVC needs the same keys in every point.
_NO_POINT: dict[str, object] = dict.fromkeys(["effect", "number", "date", "level", "adds"])


@dataclass(frozen=True)
class PlotData:
    importance: Points
    shapes: Points
    coefficients: Points
    rss_by_step: Points
    rss_by_lr: Points


def plot_data(trained: Trained, params: TrainParams) -> PlotData:
    spread = (
        trained.model.encoding.target.sd or 1
    )  # so that a logged target compares with one that is not
    importance = {effect.name: effect.importance / spread for effect in trained.model.effects}
    return PlotData(
        _bars("effect", "importance", importance),
        _shapes(trained.model),
        _bars("term", "weight", trained.scaled_weights),
        _rss_by_step(trained),
        _rss_by_lr(trained, params) or [{"lr": None, "rss": None, "steps": None}],
    )


def _bars(label: str, length: str, values: dict[str, float]) -> Points:
    largest = sorted(values, key=lambda name: -abs(values[name]))[:MOST_BARS]
    points: Points = [{label: _inert(name), length: rounded(values[name])} for name in largest]
    return points or [{label: "(none)", length: 0}]


def _shapes(model: ModelFile) -> Points:
    """Of the strongest main effects."""
    features = {feature.name for feature in model.encoding.features}
    mains = [effect.name for effect in strongest(model) if effect.name in features]
    points: Points = []
    for name, shape in Predictor(model).shapes(mains[:MOST_SHAPES]).items():
        key, places = _places(shape.scales[0])
        shown = np.arange(len(places))
        if key == "level":
            shown = np.sort(np.argsort(-np.abs(shape.heights), kind="stable")[:MOST_BARS])
        for at in shown.tolist():
            points.append(
                _NO_POINT
                | {"effect": _inert(name), key: places[at], "adds": rounded(shape.heights[at])}
            )
    return points or [_NO_POINT]


def _places(scale: Scale) -> tuple[str, Sequence[object]]:
    if not scale.number:
        return "level", [_inert(label) for label in scale.labels]
    if scale.number.is_date:
        return "date", scale.labels
    return "number", [rounded(value) for value in scale.number.back(scale.values)]


def _rss_by_step(trained: Trained) -> Points:
    solution = trained.solution
    if solution.lr is None:
        return [{"step": 0, "rss": rounded(trained.problem.rss(solution.coefficients))}]
    between = np.geomspace(1, max(solution.steps, 1), 60)[:-1]
    steps = sorted({0, solution.steps, *(int(step) for step in between if step < solution.steps)})
    return [{"step": step, "rss": _rss(trained, solution.lr, step)} for step in steps]


def _rss_by_lr(trained: Trained, params: TrainParams) -> Points:
    """Where other step sizes would have ended, from a millionth of the limit to just below it."""
    descent, points = trained.solution.descent, Points()
    for share in [*np.geomspace(1e-6, 1, 13)[:-1], 0.5, 0.9, 0.99] if descent else ():
        assert descent
        lr = float(f"{share * descent.lr_limit:.3g}")
        steps = descent.stopping_step(lr, params.tolerance, params.max_itr)
        points.append({"lr": lr, "rss": _rss(trained, lr, steps), "steps": steps})
    return points


def _rss(trained: Trained, lr: float, steps: int) -> float:
    problem, descent = trained.problem, trained.solution.descent
    assert descent
    return rounded(problem.rss(problem.unscaled(descent.weights(lr, steps))))


def _inert(name: str) -> str:
    """DVC pastes plot data into a <script>, which `</` would end. The joiner doesn't show."""
    return re.sub("<(?=[/!])", "<\u2060", name)
