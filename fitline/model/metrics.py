"""The two metrics files."""

from collections.abc import Mapping
from typing import Any

from msgspec import UNSET, Struct, UnsetType, to_builtins

FIFTHS = ("lowest", "low", "middle", "high", "highest")  # of the test predictions


def rounded(value: float) -> float:
    """7 significant digits are enough to compare, and the same on most machines."""
    return float(f"{value:.7g}")


class TrainMetrics(Struct, frozen=True):
    iterations: int
    converged: bool
    lr_limit: float | None
    rss_scaled: float
    rss_optimum: float
    cv_rmse: float | None


class Scores(Struct, frozen=True):
    rows: int
    rss: float
    rmse: float
    mae: float
    r2: float | None
    naive_rmse: float | UnsetType = UNSET  # of a forecast's test rows
    log_loss: float | UnsetType = UNSET
    auc: float | UnsetType | None = UNSET
    deviance: float | UnsetType = UNSET  # the mean
    coverage: float | UnsetType | None = UNSET
    skipped: int | UnsetType = UNSET  # rows, under `incomplete: skip` or with too short a past


class EvaluateMetrics(Struct, frozen=True, kw_only=True):
    train: Scores
    test: Scores | UnsetType = UNSET
    coverage_by_fifth: dict[str, float] | UnsetType = UNSET
    rate_by_fifth: dict[str, float] | UnsetType = UNSET  # the actual one, of a yes/no target
    predicted_by_fifth: dict[str, float] | UnsetType = UNSET
    split: str | None = None


def extra_scores(scores: Mapping[Any, Any]) -> list[str]:
    """In words, those that a family or a forecast adds to the scores of squared error."""
    titles = {"naive_rmse": "naive RMSE"}
    titles |= {"log_loss": "log loss", "auc": "AUC", "deviance": "mean deviance"}
    return [f"{titles[key]} {scores[key]:.4g}" for key in titles if scores.get(key) is not None]


def merged(trained: TrainMetrics, evaluated: EvaluateMetrics) -> dict[str, Any]:
    return to_builtins(trained) | to_builtins(evaluated)
