"""Training: pose the problem, solve it, and write up the result."""

from dataclasses import dataclass

import numpy as np

from fitline.algebra.descent import Descent, descend
from fitline.algebra.problem import Solution
from fitline.effects.design import Prepared
from fitline.model.file import FORMAT, ModelFile, Training
from fitline.model.metrics import TrainMetrics, rounded
from fitline.params import TrainParams
from fitline.train import notes
from fitline.train import plots as curves
from fitline.train.inference import estimates
from fitline.train.intervals import interval
from fitline.train.pose import pose


@dataclass(frozen=True)
class Fit:
    model: ModelFile
    metrics: TrainMetrics
    rss_by_step: curves.Points
    rss_by_lr: curves.Points
    coefficients: curves.Points
    strongest: list[str]  # terms, by the size of their scaled weights


def fit(prepared: Prepared, folds: np.ndarray, params: TrainParams) -> Fit:
    posed, plain = pose(prepared, folds, params.l2)
    problem = posed.problem
    descent = Descent(problem, params.initial_weight)
    solution = (
        descend(problem, descent, params) if params.solver == "gd" else Solution(problem.optimum)
    )

    model = ModelFile(
        format=FORMAT,
        target=posed.encoding.target.name,
        terms=estimates(posed, solution, independent=posed.left_out == plain.left_out),
        left_out=prepared.left_out | posed.left_out,
        notes=[
            *prepared.notes,
            *notes.leak(plain, prepared.left_out),
            *notes.overfit(posed, params),
            *notes.stopped_short(problem, solution, descent.lr_limit, prepared.scaler),
        ],
        training=Training(
            problem.rows, prepared.rows_without_target, params.solver, prepared.scaler, problem.l2
        ),
        encoding=posed.encoding,
        weights=[0.0] * (not problem.intercept) + solution.coefficients.tolist(),
        interval=interval(problem, solution, params.coverage),
    )
    metrics = TrainMetrics(
        iterations=solution.steps,
        converged=solution.converged,
        lr_limit=rounded(descent.lr_limit),
        rss_scaled=rounded(problem.rss(solution.coefficients) / problem.scales[-1] ** 2),
        rss_optimum=rounded(problem.rss(problem.optimum)),
        cv_rmse=None if posed.cv_rmse is None else rounded(posed.cv_rmse),
    )
    weights = curves.largest_weights(posed, solution)
    return Fit(
        model,
        metrics,
        curves.rss_by_step(problem, descent, solution),
        curves.rss_by_lr(problem, descent, params),
        curves.bars(weights),
        list(weights),
    )
