"""Training, step by step."""

from dataclasses import replace

import numpy as np

from fitline.effects.matrix import LinearPredictor
from fitline.fitting.response import HUGE, Response
from fitline.fitting.rows import mean_corrected
from fitline.normalise.record import Terms
from fitline.split.changes import to_fit
from fitline.split.dataset import Dataset
from fitline.train.describe import fit_notes
from fitline.train.fitted import Fitted
from fitline.train.generalised import fit_generalised
from fitline.train.inference import infer
from fitline.train.intervals import margins
from fitline.train.loop import Loop, check_loop, run_loop
from fitline.train.params import TrainParams
from fitline.train.penalties import best_penalties, with_least_ridge, with_penalties
from fitline.train.rank import free_moves_of_pairs
from fitline.train.regression import full_rank_regression, varying_regression
from fitline.train.residuals import examine_residuals
from fitline.train.separation import with_shares_by_weight
from fitline.train.solvers import solve
from fitline.train.write_up import Findings, Trained, write_up


def train(dataset: Dataset, terms: Terms, params: TrainParams, loop: Loop | None = None) -> Trained:
    """Fits the model and checks it. `loop` is the descent that `solver: loop` runs."""
    loop = check_loop(loop, terms, params) if params.solver == "loop" else None
    dataset = to_fit(dataset)
    training = terms.training_set(dataset)
    varying = varying_regression(terms, dataset.split.kind)
    full_rank = full_rank_regression(terms, varying)
    if terms.response.needs_newton:
        regression, solution = fit_generalised(training, terms, varying, full_rank, params)
    else:
        unpenalised = full_rank if varying.has_enough_rows else None
        penalties = best_penalties(varying, unpenalised, params)
        if dataset.split.horizon and not terms.prepared.searched and not loop:
            penalties = with_least_ridge(penalties, params, training.rows)
        regression = with_penalties(varying, full_rank, penalties)
        if loop:
            solution = run_loop(loop, training, terms, regression, params)
        else:
            solution = solve(regression.problem, params)
    if solution.is_separated:
        terms = with_shares_by_weight(terms, regression)

    def corrected(coefficients: np.ndarray) -> Response:
        predictor = LinearPredictor(terms.design, regression.widened(coefficients))
        return mean_corrected(terms.response, training, predictor)

    # The folds are solved exactly, so `cv_rmse` is the optimum's wherever the solver has stopped.
    response = corrected(regression.problem.optimum)
    fitted = Fitted(terms, regression, solution, response, params.errors)
    diagnostics = examine_residuals(training, fitted)
    sse = diagnostics.held_out.sse if diagnostics.held_out else regression.held_out_rss
    cv_rmse = diagnostics.ahead.rmse if diagnostics.ahead else regression.cv_rmse(terms, sse)
    if cv_rmse and fitted.optimism:
        cv_rmse *= fitted.optimism.rmse
    if solution.has_diverged:  # exp() of a wild fit would overflow, and leave nothing to score
        response = replace(terms.response, limits=(-HUGE / 2, HUGE / 2))
    elif not solution.converged:
        response = corrected(solution.coefficients)
    is_full_rank = regression.kept == full_rank.kept
    # With more terms than rows, most are determined by chance, and the penalty chooses among them.
    has_enough_rows = varying.has_enough_rows or bool(terms.prepared.searched)
    findings = Findings(
        response=response,
        cv_rmse=cv_rmse,
        inference=infer(fitted, diagnostics, is_full_rank),
        margins=margins(fitted, diagnostics, params.coverage),
        free_moves=full_rank.free_moves if has_enough_rows else free_moves_of_pairs(terms),
        sample=diagnostics.sample,
        notes=fit_notes(terms, regression, full_rank, solution, diagnostics, cv_rmse, params),
    )
    return write_up(dataset, terms, regression, solution, findings)
