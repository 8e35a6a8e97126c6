"""From a solution, and what was found out about it, to the model file and the metrics."""

from dataclasses import dataclass

import numpy as np
from msgspec import structs

from fitline.algebra.triangle import to_rows
from fitline.effects.design import Design
from fitline.effects.features import Inputs
from fitline.effects.kinds import Gap
from fitline.effects.purify import purified
from fitline.fitting.response import Response
from fitline.model.file import (
    FORMAT,
    Extrapolation,
    Forecast,
    Interval,
    ModelFile,
    Strength,
    Training,
)
from fitline.model.metrics import TrainMetrics, rounded
from fitline.model.strengths import strengths
from fitline.normalise.record import Prepared, Terms
from fitline.notes import Note
from fitline.split.changes import Changes
from fitline.split.dataset import Dataset
from fitline.train.accumulators import Sample
from fitline.train.effects import average_effects, effect_notes, with_landmarks
from fitline.train.inference import Inference
from fitline.train.intervals import Margins
from fitline.train.predicting import ForNewRows
from fitline.train.regression import Regression
from fitline.train.solvers import Solution


@dataclass(frozen=True)
class Findings:
    response: Response  # with its mean correction
    cv_rmse: float | None
    inference: Inference
    margins: Margins | None
    free_moves: dict[int, np.ndarray]
    sample: Sample | None  # of the training rows, if it takes any to describe the effects
    notes: list[Note]


@dataclass(frozen=True)
class Trained:
    model: ModelFile
    metrics: TrainMetrics
    solution: Solution
    scaled_weights: dict[str, float]  # by term
    notes: list[Note]  # those of this stage


def write_up(
    dataset: Dataset, terms: Terms, regression: Regression, solution: Solution, findings: Findings
) -> Trained:
    prepared, inference = terms.prepared, findings.inference
    coefficients = regression.widened(solution.coefficients)
    predicting = ForNewRows(terms, regression, coefficients, findings.free_moves)
    design, columns = predicting.in_use

    interval = None
    if margins := findings.margins:
        root = None if margins.root is None else to_rows(predicting.root(margins.root))
        interval = Interval(
            margins.coverage,
            margins.kind,
            *margins.bins,
            root,
            averages_levels=True,
            growth=margins.growth,
            least_noise=margins.least_noise,
        )
    left_out = _left_out(terms, regression, predicting.absent)
    if regression.problem.l1:
        unused = (name for name in terms.design.feature_columns if name not in design.columns)
        left_out = dict.fromkeys(unused, "no weight under l1") | left_out
    estimates = {c: inference.estimates[c] for c in columns if c in inference.estimates}
    effects, new_levels = _effects(predicting, findings), predicting.new_levels()
    absent = [name for name in predicting.absent if name in design.groups()]
    on_effects = effect_notes(effects, inference, new_levels, absent, predicting.confounded)
    own_notes = findings.notes + on_effects
    notes = dataset.table.summary.notes + dataset.split.notes + prepared.notes + own_notes
    model = ModelFile(
        format=FORMAT,
        target=design.target.name,
        terms=list(estimates.values()),
        effects=effects,
        average_effects=_average_effects(predicting, findings),
        left_out=prepared.left_out | left_out,
        notes=[note.text for note in notes],
        public_notes=[note.public for note in notes],
        training=_training(dataset, terms, solution, inference.errors),
        encoding=design,
        weights=predicting.weights[columns].tolist(),
        scale=findings.response.correction,
        limits=findings.response.limits,
        extrapolation=_extrapolation(prepared, design, dataset.split.kind.is_ordered),
        combinations=predicting.combinations(),
        new_levels=new_levels,
        forecast=_forecast(dataset, prepared, design),
        interval=interval,
    )
    scaled = coefficients * prepared.scales[:-1] / regression.problem.scales[-1]
    by_name = {estimate.name: float(scaled[c]) for c, estimate in estimates.items() if c}
    metrics = _metrics(terms, solution, findings.cv_rmse)
    return Trained(model, metrics, solution, by_name, own_notes)


def _effects(predicting: ForNewRows, findings: Findings) -> list[Strength]:
    design, columns = predicting.in_use
    is_used = predicting.coefficients[columns] != 0
    counts = {name: int(is_used[own].sum()) for name, own in design.group_columns().items()}
    weights, gram = predicting.weights[columns], predicting.gram[np.ix_(columns, columns)]
    if predicting.terms.prepared.searched:
        pure = purified(design, weights)
        design, weights, gram = pure.design, pure.weights, pure.gram(gram)
    groups, p_values = design.group_columns(), findings.inference.joint_p_values
    effects = [
        structs.replace(effect, terms=counts.get(effect.name, 0), p_value=p_values.get(effect.name))
        for effect in strengths(design, weights, gram)
        if effect.name not in predicting.absent or weights[groups[effect.name]].any()
    ]
    if not findings.sample:
        return effects
    return with_landmarks(effects, design, weights, Inputs.joined(findings.sample.inputs))


def _average_effects(predicting: ForNewRows, findings: Findings) -> dict[str, float]:
    if not findings.sample or not findings.response.has_average_effects:
        return {}
    design, columns = predicting.in_use
    numbers = [number for number in design.numbers if number.name not in predicting.absent]
    mean_slope = predicting.regression.mean_weight
    return average_effects(
        design, predicting.weights[columns], numbers, findings.sample, mean_slope
    )


def _left_out(terms: Terms, regression: Regression, absent: list[str]) -> dict[str, str]:
    """A category that is left out whole goes by its own name, and not by those of its levels."""
    groups, categories = terms.design.group_columns(), terms.design.categories
    names = {column: name for name in absent if name in categories for column in groups[name]}
    reasons = {names.get(c, terms.names[c]): why for c, why in regression.left_out.items()}
    # A flag of 1 or blank has no line, but the term for its gaps may be in use.
    with_gaps = {effect.feature for effect in terms.design.effects if isinstance(effect, Gap)}
    return {name: why for name, why in reasons.items() if name not in with_gaps}


def _extrapolation(prepared: Prepared, design: Design, forecasts: bool) -> Extrapolation | None:
    if not prepared.searched:
        return None
    reaches = prepared.searched.reaches
    in_use = {n.name: reaches[n.name] for n in design.numbers if n.name in reaches}
    return Extrapolation(in_use, forecasts)


def _forecast(dataset: Dataset, prepared: Prepared, design: Design) -> Forecast | None:
    if not isinstance(dataset, Changes):
        return None
    planned = [name for name in prepared.planned if name in design.columns]
    return Forecast(dataset.past.horizon, dataset.past.noise_of_new_series(), planned)


def _training(dataset: Dataset, terms: Terms, solution: Solution, errors: str | None) -> Training:
    problem, split, prepared = solution.problem, dataset.split, terms.prepared
    total = problem.target_variance * problem.rows
    if not problem.intercept:
        total = terms.squares.gram[-1, -1]
    r2 = float(1 - solution.reported_rss / total) if total else None
    adjusted, freedom = None, problem.rows - problem.used_freedom
    if r2 is not None and freedom > 0:
        adjusted = 1 - (1 - r2) * (problem.rows - problem.terms.start) / freedom
    return Training(
        rows=problem.rows,
        rows_without_target=dataset.table.summary.rows - split.rows,
        solver=solution.solver,
        scaler=prepared.scaler,
        l2=problem.l2,
        l1=problem.l1,
        terms="auto" if prepared.searched else "plain",
        weight=split.weight.name if split.weight else None,
        errors=errors,
        r2=r2,
        adjusted_r2=adjusted,
        used_freedom=float(problem.used_freedom),
    )


def _metrics(terms: Terms, solution: Solution, cv_rmse: float | None) -> TrainMetrics:
    return TrainMetrics(
        iterations=solution.path.steps if solution.path else 0,
        converged=solution.converged,
        lr_limit=rounded(solution.descent.lr_limit) if solution.descent else None,
        rss_scaled=rounded(solution.reported_rss / terms.prepared.scales[-1] ** 2),
        rss_optimum=rounded(solution.least_rss),
        cv_rmse=None if cv_rmse is None else rounded(cv_rmse),
    )
