"""From a solution to the model file and the metrics."""

import numpy as np
from msgspec import structs

from fitline.algebra.triangle import to_rows
from fitline.effects.design import Design
from fitline.effects.kinds import spans
from fitline.model.file import FORMAT, Interval, ModelFile, Training, strengths
from fitline.model.metrics import TrainMetrics, rounded
from fitline.split.dataset import Dataset
from fitline.train.inference import infer
from fitline.train.intervals import margins
from fitline.train.notes import fit_notes
from fitline.train.params import TrainParams
from fitline.train.pose import Posed
from fitline.train.record import Solution, Trained
from fitline.train.residuals import Residuals


def write_up(
    dataset: Dataset,
    posed: Posed,
    plain: Posed,
    solution: Solution,
    residuals: Residuals,
    params: TrainParams,
) -> Trained:
    problem, whole = posed.problem, posed.whole
    prepared = whole.prepared
    inference = infer(
        posed, solution, residuals, params.errors, independent=posed.kept == plain.kept
    )
    weights = posed.widened(solution.coefficients)
    design, columns = _in_use(posed, weights)
    square = np.ix_(columns, columns)
    effects = strengths(design, weights[columns], whole.squares.gram[square])
    interval = None
    if found := margins(posed, solution, residuals.held_out, params.coverage):
        rows = None if found.root is None else to_rows(posed.widened(found.root)[square])
        interval = Interval(params.coverage, found.kind, *found.bins, rows)
    notes = prepared.notes + fit_notes(posed, plain, solution, residuals, params)
    left_out = {whole.names[column]: why for column, why in posed.left_out.items()}
    if problem.l1:
        unused = (name for name in prepared.design.columns if name not in design.columns)
        left_out = dict.fromkeys(unused, "no weight under l1") | left_out
    estimates = {c: inference.estimates[c] for c in columns if c in inference.estimates}
    model = ModelFile(
        format=FORMAT,
        target=design.target.name,
        terms=list(estimates.values()),
        effects=[structs.replace(e, p_value=inference.joint.get(e.name)) for e in effects],
        left_out=prepared.left_out | left_out,
        notes=[note.text for note in notes],
        public_notes=[note.public for note in notes],
        training=_training(dataset, posed, solution, inference.kind),
        encoding=design,
        weights=weights[columns].tolist(),
        scale=_scale(residuals),
        limits=prepared.searched.limits if prepared.searched else None,
        interval=interval,
    )
    scaled = weights * prepared.scales[:-1] / prepared.scales[-1]
    by_name = {estimate.name: float(scaled[c]) for c, estimate in estimates.items() if c}
    return Trained(model, _metrics(posed, solution), problem, solution, by_name)


def _in_use(posed: Posed, weights: np.ndarray) -> tuple[Design, list[int]]:
    """Without the effects that add nothing, so that `predict` needs no column in vain."""
    design = posed.whole.prepared.design
    is_kept = posed.widened(np.ones(posed.problem.size))
    placed = [
        (e, span)
        for e, span in zip(design.effects, spans(design.effects), strict=True)
        if is_kept[span].any()
    ]
    if posed.problem.l1:
        needed = {
            name for effect, span in placed if weights[span].any() for name in effect.features
        }
        placed = [(effect, span) for effect, span in placed if needed.issuperset(effect.features)]
    columns = [0, *(column for _, span in placed for column in range(span.start, span.stop))]
    return design.with_effects(effect for effect, _ in placed), columns


def _scale(residuals: Residuals) -> float:
    """So that the predictions of a logged target add up to its total over the training rows."""
    actual, fitted = residuals.totals
    return float(actual / fitted) if 0 < fitted < np.inf else 1.0


def _training(dataset: Dataset, posed: Posed, solution: Solution, errors: str | None) -> Training:
    problem, prepared, split = posed.problem, posed.whole.prepared, dataset.split
    total = (
        problem.target_variance * problem.rows
        if problem.intercept
        else problem.rss(np.zeros(problem.size))
    )
    r2 = adjusted = None
    if total:
        r2 = 1 - problem.rss(solution.coefficients) / total
    if r2 is not None and problem.rows > problem.used_freedom:
        adjusted = 1 - (1 - r2) * (problem.rows - problem.terms.start) / (
            problem.rows - problem.used_freedom
        )
    return Training(
        rows=problem.rows,
        rows_without_target=dataset.table.summary.rows - split.rows,
        solver="exact" if solution.lr is None else "gd",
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


def _metrics(posed: Posed, solution: Solution) -> TrainMetrics:
    problem = posed.problem
    return TrainMetrics(
        iterations=solution.steps,
        converged=solution.converged,
        lr_limit=rounded(solution.descent.lr_limit) if solution.descent else None,
        rss_scaled=rounded(problem.rss(solution.coefficients) / problem.scales[-1] ** 2),
        rss_optimum=rounded(problem.rss(problem.optimum)),
        cv_rmse=None if posed.cv_rmse is None else rounded(posed.cv_rmse),
    )
