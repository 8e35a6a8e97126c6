"""The two metrics files."""

from msgspec import UNSET, Struct, UnsetType


def rounded(value: float) -> float:
    """7 significant digits are enough to compare, and the same on most machines."""
    return float(f"{value:.7g}")


class TrainMetrics(Struct, frozen=True):
    iterations: int
    converged: bool
    lr_limit: float
    rss_scaled: float
    rss_optimum: float
    cv_rmse: float | None


class Scores(Struct, frozen=True):
    rows: int
    rss: float
    rmse: float
    mae: float
    r2: float | None
    coverage: float | UnsetType | None = UNSET


class EvaluateMetrics(Struct, frozen=True, kw_only=True):
    train: Scores
    test: Scores | UnsetType = UNSET
    split: str | None = None
