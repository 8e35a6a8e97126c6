"""From a solution, and what was found out about it, to the model file and the metrics."""

from dataclasses import dataclass

import numpy as np
from msgspec import structs

from fitline.algebra.triangle import to_rows
from fitline.effects.design import Design
from fitline.effects.kinds import spans
from fitline.fitting.response import Response
from fitline.model.file import FORMAT, Interval, ModelFile, Training, strengths
from fitline.model.metrics import TrainMetrics, rounded
from fitline.normalise.record import Prepared, Terms
from fitline.notes import Note
from fitline.split.dataset import Dataset
from fitline.train.inference import Inference
from fitline.train.intervals import Margins
from fitline.train.regression import Regression
from fitline.train.solvers import Solution


@dataclass(frozen=True)
class Findings:
    response: Response  # with its mean correction
    cv_rmse: float | None
    inference: Inference
    margins: Margins | None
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
    design, columns = _in_use(terms.design, regression, coefficients)
    square = np.ix_(columns, columns)
    effects = strengths(design, coefficients[columns], terms.squares.gram[square])
    interval = None
    if margins := findings.margins:
        root = None if margins.root is None else to_rows(regression.widened(margins.root)[square])
        interval = Interval(margins.coverage, margins.kind, *margins.bins, root)
    left_out = {terms.names[column]: why for column, why in regression.left_out.items()}
    if regression.problem.l1:
        unused = (name for name in terms.design.columns if name not in design.columns)
        left_out = dict.fromkeys(unused, "no weight under l1") | left_out
    estimates = {c: inference.estimates[c] for c in columns if c in inference.estimates}
    notes = dataset.table.summary.notes + prepared.notes + findings.notes
    model = ModelFile(
        format=FORMAT,
        target=design.target.name,
        terms=list(estimates.values()),
        effects=[structs.replace(e, p_value=inference.joint_p_values.get(e.name)) for e in effects],
        left_out=prepared.left_out | left_out,
        notes=[note.text for note in notes],
        public_notes=[note.public for note in notes],
        training=_training(dataset, prepared, solution, inference.errors),
        encoding=design,
        weights=coefficients[columns].tolist(),
        scale=findings.response.correction,
        limits=findings.response.limits,
        interval=interval,
    )
    scaled = coefficients * prepared.scales[:-1] / prepared.scales[-1]
    by_name = {estimate.name: float(scaled[c]) for c, estimate in estimates.items() if c}
    return Trained(model, _metrics(solution, findings.cv_rmse), solution, by_name, findings.notes)


def _in_use(
    design: Design, regression: Regression, coefficients: np.ndarray
) -> tuple[Design, list[int]]:
    """The design and its columns, less what adds nothing, so `predict` reads no column in vain."""
    is_kept = regression.widened(np.ones(regression.problem.size))
    placed = zip(design.effects, spans(design.effects), strict=True)
    used = [(effect, span) for effect, span in placed if is_kept[span].any()]
    if regression.problem.l1:
        needed = {name for e, span in used if coefficients[span].any() for name in e.features}
        used = [(effect, span) for effect, span in used if needed.issuperset(effect.features)]
    columns = [0, *(column for _, span in used for column in range(span.start, span.stop))]
    return design.with_effects(effect for effect, _ in used), columns


def _training(
    dataset: Dataset, prepared: Prepared, solution: Solution, errors: str | None
) -> Training:
    problem, split = solution.problem, dataset.split
    total = problem.target_variance * problem.rows
    if not problem.intercept:
        total = problem.rss(np.zeros(problem.size))
    r2 = 1 - solution.rss / total if total else None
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


def _metrics(solution: Solution, cv_rmse: float | None) -> TrainMetrics:
    problem = solution.problem
    return TrainMetrics(
        iterations=solution.path.steps if solution.path else 0,
        converged=solution.converged,
        lr_limit=rounded(solution.descent.lr_limit) if solution.descent else None,
        rss_scaled=rounded(solution.rss / problem.scales[-1] ** 2),
        rss_optimum=rounded(problem.rss(problem.optimum)),
        cv_rmse=None if cv_rmse is None else rounded(cv_rmse),
    )
