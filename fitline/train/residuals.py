"""Training's pass over its rows, which hands their residuals to some accumulators."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fitline.algebra.block import Leverage
from fitline.effects.design import Design
from fitline.effects.matrix import DesignMatrix
from fitline.effects.units import KeptExpansion
from fitline.errors import FitlineError
from fitline.fitting.response import Response
from fitline.fitting.rows import Observations, TrainingPart, TrainingSet
from fitline.normalise.record import Terms
from fitline.split.dataset import Rows, Split
from fitline.train.accumulators import (
    Accumulator,
    Calibration,
    ClusterScores,
    ClusterShares,
    HeldOutErrors,
    Residuals,
    RobustMeat,
    Sample,
    TooManyClustersError,
    UnweightedRss,
)
from fitline.train.ahead import ForecastErrors
from fitline.train.fitted import Fitted
from fitline.train.fold_models import FoldModels
from fitline.train.influence import ExtremeCounts, Influence
from fitline.train.regression import Regression

MAX_CLUSTER_CELLS = 50_000_000  # clusters × terms
LEAST_FREEDOM = 10  # that it takes to tell an odd row from the noise

WIDE = 20  # terms of one effect
ClustersOf = Callable[[Rows], np.ndarray]  # a number for each row of a part


@dataclass(frozen=True)
class Diagnostics:
    """The accumulators. Each is None if the fit has no use for it."""

    robust: RobustMeat | None
    clusters: ClusterScores | None
    shares: ClusterShares | None
    influence: Influence | None
    extreme_counts: ExtremeCounts | None
    calibration: Calibration | None
    held_out: HeldOutErrors | None
    ahead: ForecastErrors | None
    unweighted: UnweightedRss | None
    sample: Sample | None
    leverage: Leverage | None  # has the bread for the first two


@dataclass(frozen=True)
class _FittedModel:
    """What it takes to compute residuals."""

    design: Design
    matrix: DesignMatrix
    response: Response
    coefficients: np.ndarray
    leverage: Leverage | None
    mean_leverage: float  # stands in for each row's, under a penalty that hides it
    exact_below: float  # a row is fitted exactly if 1 − leverage is below this
    clusters_of: ClustersOf | None
    fold_models: FoldModels

    def residuals(self, source: Rows, observations: Observations) -> Iterator[Residuals]:
        clusters = self.clusters_of(source) if self.clusters_of else None
        for own, block in self.matrix.blocks(observations.inputs):
            rows = observations.take(own)
            offset, centre = self.design.offset(rows.inputs), self.design.target.centre
            centred_fit = block.times(self.coefficients) + offset
            fit = centred_fit + centre
            target, weights = self.response.working(rows.actual, rows.weights, fit)
            leverages, meat_rows = np.full_like(fit, self.mean_leverage), block
            if self.leverage:
                unweighted, meat_rows = self.leverage(block)
                leverages = weights * unweighted
            yield Residuals(
                source=source,
                rows=rows,
                block=block,
                fit=fit,
                target=target,
                weights=weights,
                values=target - centred_fit,
                one_less_leverage=np.where(1 - leverages > self.exact_below, 1 - leverages, 0),
                meat_rows=meat_rows,
                clusters=clusters,
                fold_models=self.fold_models,
            )


def examine_residuals(training: TrainingSet, fitted: Fitted) -> Diagnostics:
    """One pass over the residuals of the optimum."""
    terms, solution, errors = fitted.terms, fitted.solution, fitted.errors
    errors_by, most = terms.prepared.errors_by, MAX_CLUSTER_CELLS // terms.design.width
    has_clusters = errors_by is not None or training.dataset.split.kind.has_units
    if errors == "cluster" and not has_clusters:
        raise FitlineError(
            "`errors: cluster` needs `errors_by`: the column that names each row's cluster."
        )
    examine = partial(_examine, training, fitted)
    if not (has_clusters and solution.has_standard_errors and errors in ("auto", "cluster")):
        return examine(clusters_of=None)
    try:
        return examine(partial(Rows.units, by=errors_by))
    except TooManyClustersError:
        if errors_by or errors == "cluster":
            raise FitlineError(
                f"There are over {most:,} clusters, and the limit on clusters × terms is "
                f"{MAX_CLUSTER_CELLS:,}. Cluster by a coarser column, or set `errors: robust`."
            ) from None
    # A split's groups are merged into fewer clusters, which only makes the errors more cautious.
    return examine(lambda rows: rows.units() % np.uint64(most))


def _examine(training: TrainingSet, fitted: Fitted, clusters_of: ClustersOf | None) -> Diagnostics:
    terms, regression = fitted.terms, fitted.regression
    problem, matrix = regression.problem, DesignMatrix(terms.design)
    found = _empty_diagnostics(fitted, training.dataset.split, matrix, clusters_of is not None)
    model = _FittedModel(
        design=terms.design,
        matrix=matrix,
        response=fitted.response,
        coefficients=regression.widened(problem.optimum),
        leverage=found.leverage,
        mean_leverage=problem.used_freedom / problem.rows,
        exact_below=problem.squares.leverage_error,
        clusters_of=clusters_of,
        fold_models=FoldModels(fitted, matrix),
    )
    accumulators = [own for own in vars(found).values() if isinstance(own, Accumulator)]
    work = partial(_accumulate, model, [replace(accumulator) for accumulator in accumulators])
    columns = [terms.prepared.errors_by.name] if terms.prepared.errors_by else []
    for of_part in training.map(work, "checking", columns):
        for whole, own in zip(accumulators, of_part, strict=True):
            whole.merge(own)
    return found


def _empty_diagnostics(
    fitted: Fitted, split: Split, matrix: DesignMatrix, has_clusters: bool
) -> Diagnostics:
    """The accumulators that this fit has a use for, with nothing in them yet."""
    terms, regression, solution = fitted.terms, fitted.regression, fitted.solution
    problem, design, response = regression.problem, terms.design, fitted.response
    errors, is_sparse = fitted.errors, matrix.is_sparse
    freedom = problem.rows - problem.used_freedom
    leverage = robust = clusters = shares = influence = None
    if solution.converged and (regression.intervals_use_leverage or not problem.is_penalised):
        leverage = Leverage(regression.widened(problem.root), is_sparse)
    if solution.has_standard_errors and errors in ("auto", "robust"):
        robust = RobustMeat(residual_sd=np.sqrt(solution.rss / freedom))
    if has_clusters:
        clusters = ClusterScores(most=MAX_CLUSTER_CELLS // design.width)
    are_blocks = split.kind.is_ordered and not terms.prepared.errors_by
    if clusters and leverage and errors == "auto" and not are_blocks:
        shares = ClusterShares(clusters.most, *_breads(terms, regression, leverage, is_sparse))
    has_noise = not problem.is_exact and not solution.is_separated and freedom >= LEAST_FREEDOM
    if solution.converged and has_noise:
        tss = problem.target_variance * problem.rows or np.inf  # no row stands out from a constant
        influence = Influence(
            design, response, solution.rss, tss, problem.rows, problem.used_freedom
        )
    extreme_counts = held_out = None
    if response.needs_newton and not design.target.labels:  # no label is far out
        extreme_counts = ExtremeCounts(design, response)
    if not response.fit_is_prediction:  # or else the folds' squares have their errors
        held_out = HeldOutErrors()
    unweighted = UnweightedRss() if split.weight else None
    is_plain = not terms.prepared.searched and all(effect.is_plain for effect in design.effects)
    sample = None if is_plain and not response.has_average_effects else Sample(problem.rows)
    return Diagnostics(
        robust=robust,
        clusters=clusters,
        shares=shares,
        influence=influence,
        extreme_counts=extreme_counts,
        calibration=Calibration(problem.rows) if fitted.needs_calibration else None,
        held_out=held_out,
        ahead=ForecastErrors(problem.rows) if response.interval == "by_step" else None,
        unweighted=unweighted,
        sample=sample,
        leverage=leverage,
    )


def _breads(
    terms: Terms, regression: Regression, leverage: Leverage, is_sparse: bool
) -> tuple[list[int], np.ndarray]:
    """The columns whose shares are exact, and the bread of their coefficients as reported."""
    kept, effects = np.array(regression.kept), terms.design.effects
    expansion = KeptExpansion(terms.factors, regression.kept, regression.free_moves)
    bread = expansion.of_coefficients(leverage.bread[kept])
    widths = np.array([1, *(effect.width for effect in effects)])
    is_exact = np.repeat((widths <= WIDE) | (not is_sparse), widths)[kept]
    return kept[is_exact].tolist(), bread[is_exact]


def _accumulate(
    model: _FittedModel, empty: list[Accumulator], part: TrainingPart
) -> list[Accumulator]:
    accumulators = [replace(accumulator) for accumulator in empty]  # this part's own copies
    observations = part.observations()
    for accumulator in accumulators:
        accumulator.add_part(observations, model.fold_models)
    for residuals in model.residuals(part.rows, observations):
        for accumulator in accumulators:
            accumulator.add_block(residuals)
    return accumulators
