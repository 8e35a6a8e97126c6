"""Prediction intervals. docs/inference.md says when they hold."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from fitline.algebra.conformal import MOST_BINS, Bins, binned_quantiles
from fitline.algebra.covariance import covering_root
from fitline.algebra.problem import Problem
from fitline.algebra.ridge import RidgePath, penalties_to_try
from fitline.algebra.triangle import lower_triangle
from fitline.fitting.search.optimism import Optimism
from fitline.model.file import IntervalKind
from fitline.train.ahead import RANDOM_WALK_GROWTH
from fitline.train.fitted import Fitted
from fitline.train.inference import covariances
from fitline.train.residuals import Diagnostics
from fitline.train.solvers import Solution

FEW_FREEDOMS = 5  # below which a penalised fit's residuals say little about the noise
NEAR = 1.01  # times the optimum's RSS: up to there, the folds' exact fits speak for a solution


@dataclass(frozen=True)
class Margins:
    coverage: float
    kind: IntervalKind
    bins: Bins
    root: np.ndarray | None  # gives the leverage, with which they grow
    growth: float = 0.0  # these two as in model.json
    least_noise: float = 0.0


def margins(fitted: Fitted, diagnostics: Diagnostics, coverage: float) -> Margins | None:
    """By the method that the response names. None if the rows are too few for it."""
    methods = {
        "residuals": _by_residuals,
        "variance": _by_variance,
        "confidence": _of_the_fit,
        "by_step": _by_step,
    }
    return methods[fitted.response.interval](fitted, diagnostics, coverage)


def _of_the_fit(fitted: Fitted, diagnostics: Diagnostics, coverage: float) -> Margins | None:
    """A confidence interval, which bounds the fit itself and not a new row's target."""
    centred = list(covariances(fitted, diagnostics).values())
    if not centred:
        return None
    root = covering_root(centred, fitted.solution.problem.squares.triangle[:-1, :-1])
    freedom = min(estimator.freedom for estimator in centred)
    return replace(_students(1, freedom, root, coverage), kind="confidence")


def _by_residuals(fitted: Fitted, diagnostics: Diagnostics, coverage: float) -> Margins | None:
    """Conformal quantiles of held-out residuals where there are enough, or else Student's t."""
    regression, solution, optimism = fitted.regression, fitted.solution, fitted.optimism
    problem, calibration = solution.problem, diagnostics.calibration
    is_near = solution.rss <= NEAR * problem.rss(problem.optimum)
    if calibration and calibration.samples and is_near and (optimism or not problem.is_exact):
        fits, residuals = calibration.shuffled()
        residuals *= optimism.residual if optimism else 1
        if fitted.errors != "classical" and (bins := binned_quantiles(fits, residuals, coverage)):
            root = problem.root if regression.intervals_use_leverage else None
            return Margins(coverage, "calibrated", bins, root)
        if optimism:  # a searched model's own residuals say nothing of its errors
            return _students(np.mean(residuals**2), max(len(residuals) - 1, 1), None, coverage)
    inflation = 1.0
    if diagnostics.unweighted and not problem.is_exact:
        inflation = diagnostics.unweighted.rss / problem.rss(problem.optimum)
    return _classical(solution, inflation, coverage)


def _by_variance(fitted: Fitted, diagnostics: Diagnostics, coverage: float) -> Margins | None:
    """Conformal quantiles, or with too few rows Student's t on the family's variance."""
    response, solution, optimism = fitted.response, fitted.solution, fitted.optimism or Optimism()
    calibration = diagnostics.calibration
    if not calibration or not calibration.samples:
        return None
    fits, residuals = calibration.shuffled()
    residuals *= optimism.residual
    if bins := binned_quantiles(fits, residuals, coverage, response.bottom_margin):
        return Margins(coverage, "calibrated", bins, None)
    rows, used = solution.problem.rows, solution.problem.used_freedom
    if rows - used < 1:
        return None
    dispersion = solution.rss / (rows - used) * (1 + used / rows) * optimism.rmse**2
    centres = np.unique(np.linspace(fits.min(), fits.max(), MOST_BINS))
    means = response.inverse_link(centres)
    reach = stdtrit(rows - used, (1 + coverage) / 2) * np.sqrt(dispersion * response.slope(means))
    ends = np.maximum([means - reach, means + reach], response.least_target)
    bins = Bins(centres.tolist(), *(response.link(ends) - centres).tolist())
    return Margins(coverage, "classical", bins, None)


def _by_step(fitted: Fitted, diagnostics: Diagnostics, coverage: float) -> Margins:
    """Conformal quantiles of a forecast's errors, or with too few of them Student's t.

    With none, the errors are taken to be the baseline's, and to grow like a random walk's.
    """
    assert diagnostics.ahead
    growth, least_noise, errors = diagnostics.ahead.standardised()
    problem, optimism = fitted.solution.problem, fitted.optimism or Optimism()
    if not len(errors):
        assumed = _students(1, problem.rows, None, coverage)
        return Margins(coverage, "by_step", assumed.bins, None, RANDOM_WALK_GROWTH)
    errors *= optimism.residual
    if not fitted.solution.converged and not problem.is_exact:  # the folds' fits are optima
        errors *= np.sqrt(fitted.solution.rss / problem.rss(problem.optimum))
    bins = binned_quantiles(np.zeros(len(errors)), errors, coverage, most_bins=1)
    bins = bins or _students(np.mean(errors**2), len(errors), None, coverage).bins
    return Margins(coverage, "by_step", bins, None, growth, least_noise)


def _classical(solution: Solution, inflation: float, coverage: float) -> Margins | None:
    """`inflation` is the ratio of a new row's variance to that of the fit's residuals."""
    problem = solution.problem
    freedom, root = problem.rows - problem.used_freedom, problem.root
    is_ridge = problem.l2 and not problem.l1 and problem.roughness is None
    if is_ridge and freedom < FEW_FREEDOMS < problem.rows and problem.target_variance:
        freedom = problem.rows - problem.terms.start
        variance, root = _by_evidence(problem, solution)
    elif freedom < 1:
        return None
    elif solution.converged and problem.is_exact:
        variance = 0
    else:
        variance = solution.rss / freedom
    return _students(inflation * variance, freedom, root, coverage)


def _students(variance: float, freedom: float, root: np.ndarray | None, coverage: float) -> Margins:
    margin = float(stdtrit(freedom, (1 + coverage) / 2) * np.sqrt(variance))
    return Margins(coverage, "classical", Bins([0.0], [-margin], [margin]), root)


def _by_evidence(problem: Problem, solution: Solution) -> tuple[float, np.ndarray]:
    """Ridge read as a normal prior on the weights, with the penalty that makes the rows likeliest.

    That gives the noise and the doubt about the weights. Our own weights' distance from the
    likeliest ones is one more source of error.
    """
    penalties = penalties_to_try(problem)
    path = RidgePath(problem, min(penalties))
    likeliest = replace(problem, l2=min(penalties, key=path.surprise))
    variance = path.noise_variance(likeliest.l2)
    distance = (solution.coefficients - likeliest.optimum) / np.sqrt(variance)
    return variance, lower_triangle(np.vstack([likeliest.root, distance]))
