"""What each step's origin shows of its series, which may have shifted, stuck or begun anew.

Each array has a row for each series and a column for each step.
"""

import numpy as np

from fitline.past.baseline import Baseline
from fitline.past.horizon import Horizon
from fitline.past.lags import LATEST_FEW, Series, peak_memory
from fitline.past.origins import Origins
from fitline.past.windows import (
    Lookup,
    Runs,
    earlier,
    moving_max,
    moving_mean,
    or_zero,
    whole_seasons,
)

LAUNCH_FACTOR = 5  # times its recent peak, above which a series begins anew if it stays there
LEAST_STUCK = 12  # steps at one value, after which a series may be expected to stay there
_SINCE_LAUNCH = ("level", "scale", "noise", "largest_lag", "zero_share", "is_complete")


def look_back(
    targets: np.ndarray, ahead: np.ndarray, horizon: Horizon
) -> tuple[Origins, dict[str, np.ndarray]]:
    """Each step's origin and lags, from the targets of `ahead` or more steps before it.

    The zeros before a product's launch would pass for a season. So once an origin has seen a
    launch, its series counts as new from there.
    """
    origins, lags = _since_start(targets, ahead, horizon)
    launches = _first_launches(targets, horizon)
    if not launches.any():
        return origins, lags
    launched, last = np.flatnonzero(launches)[:, None], targets.shape[1] - 1
    ages = np.arange(last + 1 - launches[launched].min())
    steps = launches[launched] + ages
    since = launched, steps.clip(max=last)
    later = np.where(steps <= last, targets[since], np.nan)
    new_origins, new_lags = look_back(later, np.minimum(ahead[since], ages), horizon)

    has_seen = (steps <= last) & (ages - origins.gap[since] >= LATEST_FEW - 1)
    places = np.broadcast_to(launched, steps.shape)[has_seen], steps[has_seen]
    for name in _SINCE_LAUNCH:
        getattr(origins, name)[places] = getattr(new_origins, name)[has_seen]
    for key, values in lags.items():
        values[places] = new_lags[key][has_seen]
    return origins, lags


def _first_launches(targets: np.ndarray, horizon: Horizon) -> np.ndarray:
    """For each series, the first of a few targets that all dwarf those before them, or else 0."""
    sizes = np.abs(targets)
    least_of_few = np.min([earlier(sizes, back) for back in range(LATEST_FEW)], axis=0)
    peak_before = earlier(moving_max(sizes, peak_memory(horizon)), LATEST_FEW)
    is_seen = least_of_few > LAUNCH_FACTOR * peak_before
    return np.where(is_seen.any(axis=1), is_seen.argmax(axis=1) - (LATEST_FEW - 1), 0)


@np.errstate(invalid="ignore", divide="ignore", over="ignore")
def _since_start(
    targets: np.ndarray, ahead: np.ndarray, horizon: Horizon
) -> tuple[Origins, dict[str, np.ndarray]]:
    """The origins and the lags, if all of each series' past counts."""
    series = Series(targets, horizon)
    view, baseline = series.view(ahead), Baseline(series, ahead=(horizon.steps + 1) // 2)
    at, gap = Lookup(view.origins), series.steps - view.origins
    latest = at(targets)
    lags = view.lags | {"baseline": baseline.forecast(view), "gap": gap.astype(float)}
    shift, lags = _with_level_shift(lags, at(series.lasting_surprise()), at(baseline.calm_noise))
    same = Lookup(series.steps - whole_seasons(gap, horizon.window))(targets)
    level = view.level + shift * or_zero(view.scale)
    has_stuck = np.take_along_axis(Runs(targets).have_stuck(LEAST_STUCK), view.origins, axis=1)
    is_zero = np.where(np.isnan(targets), np.nan, targets == 0)
    origins = Origins(
        ahead=ahead,
        gap=gap,
        level=np.where(gap > 0, np.where(has_stuck, latest, level), np.nan),
        scale=np.where(has_stuck, 0, or_zero(view.scale)),
        floor=np.where(at(np.fmin.accumulate(targets, axis=1)) < 0, -np.inf, 0),
        noise=at(baseline.noise),
        largest_lag=np.max(np.abs([*view.lags.values()]), axis=0),
        zero_share=at(moving_mean(is_zero, series.recent)),
        is_complete=(gap > 0) & (view.origins >= horizon.burn_in),
        latest_value=latest,
        latest_season=np.where(np.isnan(same), latest, same) if horizon.seasons else latest,
    )
    return origins, lags


def _with_level_shift(
    lags: dict[str, np.ndarray], surprise: np.ndarray, noise: np.ndarray
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The part of a lasting surprise that noise can't explain, and the lags beside the new level.

    A model of steady series would expect a series that has halved to come back. So that part goes
    into the level, and the long mean pulls by no more than the noise.
    """
    noise = np.where(np.isnan(noise), np.inf, noise)
    shift = surprise - surprise.clip(-noise, noise)
    shifted = {key: lags[key] - shift for key in ("baseline", "latest", "few")}
    return shift, lags | shifted | {"long": lags["long"].clip(-noise, noise)}
