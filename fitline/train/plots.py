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
from fitline.train.solvers import Solution, descent_path
from fitline.train.write_up import Trained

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
    target = trained.model.encoding.target
    # The target's spread on the scale of the fit, so that targets on other scales compare.
    spread = float(target.sd / trained.model.response.slope(np.array(target.fill))) or 1
    importance = {effect.name: effect.importance / spread for effect in trained.model.effects}
    return PlotData(
        _bars("effect", "importance", importance),
        _shapes(trained.model),
        _bars("term", "weight", trained.scaled_weights),
        _rss_by_step(trained.solution),
        _rss_by_lr(trained.solution, params),
    )


def _bars(label: str, length: str, values: dict[str, float]) -> Points:
    largest = sorted(values, key=lambda name: -abs(values[name]))[:MOST_BARS]
    points: Points = [{label: _inert(name), length: rounded(values[name])} for name in largest]
    return points or [{label: "(none)", length: 0}]


def _shapes(model: ModelFile) -> Points:
    """The shapes of the strongest main effects."""
    features = {feature.name for feature in model.encoding.features}
    mains = [effect.name for effect in strongest(model) if effect.name in features]
    points: Points = []
    for name, shape in Predictor(model).shapes(mains[:MOST_SHAPES]).items():
        key, places = _places(shape.scales[0])
        shown = np.arange(len(places))
        if key == "level":
            shown = np.sort(np.argsort(-np.abs(shape.heights), kind="stable")[:MOST_BARS])
        for at in shown.tolist():
            point = {"effect": _inert(name), key: places[at], "adds": rounded(shape.heights[at])}
            points.append(_NO_POINT | point)
    return points or [_NO_POINT]


def _places(scale: Scale) -> tuple[str, Sequence[object]]:
    if not scale.number:
        return "level", [_inert(label) for label in scale.labels]
    if scale.number.is_date:
        return "date", scale.labels
    return "number", [rounded(value) for value in scale.number.back(scale.values)]


def _rss_by_step(solution: Solution) -> Points:
    path = solution.path
    if path is None:
        return [{"step": 0, "rss": rounded(solution.rss)}]
    between = np.geomspace(1, max(path.steps, 1), 60)[:-1]
    steps = sorted({0, path.steps, *(int(step) for step in between if step < path.steps)})
    return [{"step": step, "rss": rounded(path.rss_at(step))} for step in steps]


def _rss_by_lr(solution: Solution, params: TrainParams) -> Points:
    """Where other step sizes would have ended, from a millionth of the limit to just below it."""
    descent = solution.descent
    if descent is None:
        return [{"lr": None, "rss": None, "steps": None}]
    if solution.solver == "loop" and solution.path:  # only its own run is known of an edited loop
        paths = [solution.path]
    else:
        shares = [*np.geomspace(1e-6, 1, 13)[:-1], 0.5, 0.9, 0.99]
        lrs = [float(f"{share * descent.lr_limit:.3g}") for share in shares]
        paths = [descent_path(solution.problem, descent, lr, params) for lr in lrs]
    return [{"lr": p.lr, "rss": rounded(p.rss_at(p.steps)), "steps": p.steps} for p in paths]


def _inert(name: str) -> str:
    """DVC pastes plot data into a <script>, which `</` would end. The joiner doesn't show."""
    return re.sub("<(?=[/!])", "<\u2060", name)
