"""Training, step by step."""

import numpy as np

from fitline.effects.matrix import LinearPredictor
from fitline.fitting.response import Response
from fitline.fitting.rows import TrainingSet, fitted_rows
from fitline.normalise.record import Terms
from fitline.split.dataset import Dataset
from fitline.train.describe import fit_notes
from fitline.train.inference import infer
from fitline.train.intervals import prediction_margins
from fitline.train.loop import Loop, check_loop, run_loop
from fitline.train.params import TrainParams
from fitline.train.penalties import with_penalties
from fitline.train.regression import Regression, full_rank_regression, varying_regression
from fitline.train.residuals import examine_residuals
from fitline.train.solvers import solve
from fitline.train.write_up import Findings, Trained, write_up


def train(dataset: Dataset, terms: Terms, params: TrainParams, loop: Loop | None = None) -> Trained:
    """`loop` is the descent that `solver: loop` runs."""
    loop = check_loop(loop, terms, params) if params.solver == "loop" else None
    training = terms.training_set(dataset)
    varying = varying_regression(terms, dataset.split.kind)
    full_rank = full_rank_regression(terms, varying)
    regression = with_penalties(varying, full_rank, params)

    if loop:
        solution = run_loop(loop, training, terms, regression, params)
    else:
        solution = solve(regression.problem, params)

    # `cv_rmse` is that of the optimum, wherever the solver has stopped.
    response = _with_mean_correction(terms, training, regression, regression.problem.optimum)
    cv_rmse = regression.cv_rmse(training, response)
    if not solution.converged:
        response = _with_mean_correction(terms, training, regression, solution.coefficients)
    diagnostics = examine_residuals(training, terms, regression, solution, params.errors)
    is_full_rank = regression.kept == full_rank.kept
    findings = Findings(
        response=response,
        cv_rmse=cv_rmse,
        inference=infer(terms, regression, solution, diagnostics, params.errors, is_full_rank),
        margins=prediction_margins(regression, solution, diagnostics.calibration, params.coverage),
        notes=fit_notes(terms, regression, full_rank, solution, diagnostics.influence, params),
    )
    return write_up(dataset, terms, regression, solution, findings)


def _with_mean_correction(
    terms: Terms, training: TrainingSet, regression: Regression, coefficients: np.ndarray
) -> Response:
    predictor = LinearPredictor(terms.design, regression.widened(coefficients))
    return terms.response.corrected(fitted_rows(training, predictor))
