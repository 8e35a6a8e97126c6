"""A blend of textbook forecasts, in which those that have suited a series count most.

As a feature it lets unlike series share one model, and its error measures a series' noise.
"""

import numpy as np

from fitline.past.lags import LEAST_SCALE, Series, View
from fitline.past.windows import Lookup, earlier, moving_mean, or_zero

MEMORY = 4  # recent stretches, over which the forecasts are judged
SHARPNESS = 10  # a forecast's weight falls with this power of its mean squared error
LEAST_ERRORS = 3  # that it takes to tell a series' noise
LEARNING_WINDOWS = 2  # one to see a season, and one to find which forecasts suit it


class Baseline:
    """The track record of some series, from forecasts that are made so many steps `ahead`."""

    def __init__(self, series: Series, ahead: int) -> None:
        view = series.view(np.full(series.targets.shape, ahead))
        # A series that wakes from zeros would have errors of any size in its old scale.
        scale = np.fmax(view.scale, LEAST_SCALE * series.scale)
        scale[:, 0] = np.nan
        misses = (series.targets - view.level - or_zero(view.scale) * _forecasts(view)) / scale
        self._errors = [moving_mean(miss**2, MEMORY * series.recent) for miss in misses]
        self.noise = _noise(self._blend(misses, view), view, series)
        # A shift of the level raises the noise, and so would pass for noise itself.
        before = earlier(self.noise, max(series.window, series.recent // 2))
        self.calm_noise = np.fmin(self.noise, before)

    def forecast(self, view: View) -> np.ndarray:
        """The change that it expects at each step."""
        return self._blend(_forecasts(view), view)

    def _blend(self, forecasts: np.ndarray, view: View) -> np.ndarray:
        errors = np.stack([*map(Lookup(view.origins), self._errors)])
        ratios = np.fmin.reduce(errors) / errors
        weights = np.where(np.isnan(ratios), 1, ratios**SHARPNESS)
        return (weights * forecasts).sum(axis=0) / weights.sum(axis=0)


def _noise(errors: np.ndarray, view: View, series: Series) -> np.ndarray:
    """The root mean square of the blend's recent errors.

    Those that it made while it was learning the season count only until there are enough others.
    """
    window, squares = series.window, errors**2
    later = np.where(view.origins >= LEARNING_WINDOWS * window, squares, np.nan)
    learnt = moving_mean(later, series.recent, max(window // 2, LEAST_ERRORS))
    so_far = moving_mean(squares, series.recent, LEAST_ERRORS)
    return np.sqrt(np.where(np.isnan(learnt), so_far, learnt))


def _forecasts(view: View) -> np.ndarray:
    """The change from the level that each simple forecast expects, along the first axis."""
    lags = view.lags
    forecasts = {
        "naive": lags["latest"],
        "drift": lags["latest"] + view.recent_drift,
        "short mean": np.zeros_like(view.level),
        "long mean": lags["long"],
    }
    if "same" in lags:
        seasonal = lags["usual same"] + view.usual_drift
        forecasts |= {
            "seasonal short mean": seasonal,
            "seasonal long mean": lags["long"] + lags["usual same"],
            "seasonally adjusted naive": seasonal + lags["latest"] - lags["usual latest"],
            "seasonally differenced naive": lags["same"] + lags["latest"] - lags["earlier latest"],
        }
    return np.stack(list(forecasts.values()))
