"""Training's one pass over its rows, for all that needs their residuals."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from fitline.algebra.block import Block, Leverage, Products
from fitline.algebra.totals import UnitTotals
from fitline.effects.design import Design
from fitline.effects.matrix import Matrix, Weighted
from fitline.errors import FitlineError
from fitline.model.notes import FEW, OddRow, odd_row
from fitline.model.predictor import leverages
from fitline.normalise.fitted import Fitted, is_fitted, needed_columns
from fitline.split.dataset import Dataset, Rows
from fitline.split.keys import ranks, sampled
from fitline.table.cells.levels import level_ids
from fitline.table.summary import Column
from fitline.train.params import TrainParams
from fitline.train.pose import Posed
from fitline.train.record import Solution

MAX_CLUSTER_CELLS = 50_000_000  # clusters × terms
CALIBRATION_ROWS = 20_000
ROOM = 1.5  # rows for each term; with fewer, a fold's leverages say little about the whole fit's
HUGE_DISTANCE = 10  # Cook's, with the noise measured on the other rows


@dataclass
class Residuals:
    """Of one part, or of all. Sums over dense rows x are of L·x, as `Leverage` gives them."""

    meat: Products | None = None  # Σ x·xᵀ · (e / (1 − leverage))²
    units: UnitTotals | None = None  # Σ x·e for each cluster
    held_out: list[np.ndarray] = field(default_factory=list)  # lines of fits, residuals, weights
    totals: np.ndarray = field(default_factory=lambda: np.zeros(2))  # Σ exp(target), Σ exp(fit)
    deciding: list[OddRow] = field(default_factory=list)  # by Cook's distance
    worst: list[OddRow] = field(default_factory=list)
    are_sparse: bool = False


@dataclass(frozen=True)
class _Job:
    design: Design
    matrix: Matrix
    mean_weight: float
    rows: int
    weights: np.ndarray
    rss: float
    used_freedom: float
    leverage: Leverage | None
    no_freedom: float  # a row is fitted exactly if 1 − leverage is below this
    finds_rows: bool
    robust: bool
    clusters: bool
    errors_by: Column | None
    folds: dict[int, tuple[Weighted, Leverage | None]]
    most_units: int
    merges_units: bool = False


def has_errors(posed: Posed, solution: Solution) -> bool:
    """The formulas hold for the optimum with no penalty, if it leaves any residual."""
    return solution.converged and not posed.problem.is_penalised and not posed.problem.is_exact


def examine_residuals(
    dataset: Dataset, posed: Posed, solution: Solution, params: TrainParams
) -> Residuals:
    job = _plan(dataset, posed, solution, params)
    try:
        return _one_pass(dataset, job)
    except OverflowError:
        if job.errors_by or params.errors == "cluster":
            raise FitlineError(
                f"There are over {job.most_units:,} clusters, and the limit on clusters × terms is "
                f"{MAX_CLUSTER_CELLS:,}. Cluster by a coarser column, or set `errors: robust`."
            ) from None
    # Groups that share a cluster only make its errors more cautious.
    return _one_pass(dataset, replace(job, merges_units=True))


def _plan(dataset: Dataset, posed: Posed, solution: Solution, params: TrainParams) -> _Job:
    prepared, problem = posed.whole.prepared, posed.problem
    effects, matrix = prepared.design.effects, Matrix(prepared.design.effects)
    has_units = bool(prepared.errors_by) or dataset.split.kind.has_units
    if params.errors == "cluster" and not has_units:
        raise FitlineError(
            "`errors: cluster` needs `errors_by`: the column that names each row's cluster."
        )

    def leverage(root: np.ndarray | None) -> Leverage | None:
        return None if root is None else Leverage(posed.widened(root), matrix.is_sparse)

    infers = has_errors(posed, solution)
    folds = {
        trial.fold: (Weighted(effects, posed.widened(fit.coefficients)), leverage(fit.root))
        for trial, fit in zip(posed.trials, posed.fits, strict=True)
        if params.errors != "classical"
        and (fit.root is None or trial.rows >= ROOM * problem.used_freedom)
    }
    return _Job(
        design=prepared.design,
        matrix=matrix,
        mean_weight=prepared.mean_weight,
        rows=problem.rows,
        weights=posed.widened(problem.optimum if solution.converged else solution.coefficients),
        rss=problem.rss(solution.coefficients),
        used_freedom=problem.used_freedom,
        leverage=leverage(problem.root) if posed.has_leverage or not problem.is_penalised else None,
        no_freedom=1e-9 if prepared.are_grams else 1e-12,
        finds_rows=solution.converged
        and not problem.is_exact
        and problem.rows - problem.used_freedom >= 10,
        robust=infers and params.errors in ("auto", "robust"),
        clusters=infers and has_units and params.errors in ("auto", "cluster"),
        errors_by=prepared.errors_by,
        folds=folds,
        most_units=min(MAX_CLUSTER_CELLS // matrix.width, problem.rows),
    )


def _one_pass(dataset: Dataset, job: _Job) -> Residuals:
    whole = Residuals(are_sparse=job.matrix.is_sparse)
    whole.units = UnitTotals(job.matrix.width, job.most_units) if job.clusters else None
    columns = needed_columns(job.design) + ([job.errors_by.name] if job.errors_by else [])
    for part in dataset.map(partial(_examine_part, job), "checking", columns):
        if part.meat:
            whole.meat = whole.meat + part.meat if whole.meat else part.meat
        if whole.units and part.units:
            whole.units.add(*part.units.by_id())
        whole.held_out += part.held_out
        whole.totals += part.totals
        whole.deciding = (whole.deciding + part.deciding)[: 2 * FEW]
        whole.worst = sorted(whole.worst + part.worst, key=lambda row: -row.error)[:FEW]
    return whole


@np.errstate(over="ignore")
def _examine_part(job: _Job, rows: Rows) -> Residuals:
    chosen = np.flatnonzero(is_fitted(rows, job.design.complete))
    fitted, found = Fitted.of(rows, chosen, job.design, job.mean_weight), Residuals()
    roots = 1.0 if fitted.roots is None else fitted.roots
    ids = _unit_ids(job, rows, chosen, fitted) if job.clusters else None
    if ids is not None:
        found.units = UnitTotals(job.matrix.width, min(len(np.unique(ids)), job.most_units))
    errors, freedom = np.empty(len(chosen)), np.full(len(chosen), 1 - job.used_freedom / job.rows)
    for own, block in job.matrix.blocks(fitted.inputs):
        errors[own] = fitted.target[own] - block.times(job.weights)
        if job.leverage:
            weighted = errors[own]
            if fitted.roots is not None:
                block, weighted = block.scaled(fitted.roots[own]), weighted * fitted.roots[own]
            leverage, block = job.leverage(block)
            freedom[own] = 1 - leverage
            _add_scores(
                job, found, block, weighted, freedom[own], None if ids is None else ids[own]
            )
    if job.design.target.log:
        logs = np.stack([fitted.target, fitted.target - errors])
        found.totals = np.sum(np.exp(logs) * roots**2, axis=1)
    if job.finds_rows:
        _add_odd_rows(job, found, fitted, errors, freedom)
    is_sampled = sampled(ranks(rows.positions[chosen]), CALIBRATION_ROWS, job.rows)
    for fold in job.folds:
        found.held_out.append(
            _held_out(job, fitted, np.flatnonzero(is_sampled & (rows.labels[chosen] == fold)), fold)
        )
    return found


def _unit_ids(job: _Job, rows: Rows, chosen: np.ndarray, fitted: Fitted) -> np.ndarray:
    if job.errors_by:
        return level_ids(fitted.part.cells(job.errors_by.name), job.errors_by.as_levels)
    ids = rows.units()[chosen]
    return ids % np.uint64(job.most_units) if job.merges_units else ids


def _add_scores(
    job: _Job,
    found: Residuals,
    block: Block,
    errors: np.ndarray,
    freedom: np.ndarray,
    ids: np.ndarray | None,
) -> None:
    if job.robust:
        # A row that is fitted exactly, such as a level's only one, counts as an ordinary one.
        sizes = np.full(len(errors), np.sqrt(job.rss / (job.rows - job.used_freedom)))
        np.divide(errors, freedom, out=sizes, where=freedom > job.no_freedom)
        products = block.scaled(sizes).products()
        found.meat = found.meat + products if found.meat else products
    if found.units and ids is not None:
        distinct, units = np.unique(ids, return_inverse=True)
        found.units.add(distinct, block.scaled(errors).totals(units, len(distinct)))


def _add_odd_rows(
    job: _Job, found: Residuals, fitted: Fitted, errors: np.ndarray, freedom: np.ndarray
) -> None:
    target = job.design.target
    squares = (errors if fitted.roots is None else errors * fitted.roots) ** 2

    def named(row: int) -> OddRow:
        values = target.back(fitted.target[row] + target.centre - np.array([0, errors[row]]))
        return odd_row(job.design, fitted.part, fitted.inputs, row, squares[row], *values)

    share = squares / np.where(freedom > job.no_freedom, freedom, np.inf)  # of the RSS, if it left
    others = np.maximum(job.rss - share, 1e-12 * job.rss) / (job.rows - job.used_freedom - 1)
    is_huge = share * (1 - freedom) > HUGE_DISTANCE * job.used_freedom * others * freedom.clip(0)
    found.deciding = [named(row) for row in np.flatnonzero(is_huge)[:FEW]]
    large = np.flatnonzero(squares > job.rss / (10 * FEW))
    found.worst = [named(row) for row in large[np.argsort(-squares[large])][:FEW]]


def _held_out(job: _Job, fitted: Fitted, rows: np.ndarray, fold: int) -> np.ndarray:
    """Each row as the model of the other folds sees it."""
    (weighted, leverage), inputs = job.folds[fold], fitted.inputs.take(rows)
    fit = weighted.total(inputs)
    stretch = 1 + (leverages(job.matrix, leverage, inputs) if leverage else 0)
    weights = np.ones(len(rows)) if fitted.roots is None else fitted.roots[rows] ** 2
    return np.stack(
        [fit + job.design.target.centre, (fitted.target[rows] - fit) / np.sqrt(stretch), weights]
    )
