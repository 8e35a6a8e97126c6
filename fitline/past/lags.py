"""The lags: how a series' past lay beside its level, as each step's origin saw it.

An origin is the last step with a target that a forecast may see. Each array here has a row for
each series and a column for each step.
"""

from typing import NamedTuple

import numpy as np

from fitline.past.horizon import Horizon
from fitline.past.windows import (
    Lookup,
    earlier,
    latest_known,
    moving_mean,
    or_zero,
    seasonal_mean,
    whole_seasons,
    winsorised,
)

LATEST_FEW = 3  # steps
RECENT_WINDOWS, LEAST_RECENT_STEPS = 4, 30  # over which a series' size and noise are measured
SEASONS, LONG_SEASONS = 8, 4  # that are averaged, of the shorter season and of the longer
# A target is clipped at so many times its series' greatest recent distance from the level. A young
# series may not have shown its peak yet.
CLIP_FACTOR, YOUNG_CLIP_FACTOR = 2, 10
LEAST_TO_CLIP, YOUNG = 4, 12  # targets. A series is also young throughout its first season
PEAK_SEASONS, LEAST_PEAK_STEPS = 1.25, 60  # for which a peak is remembered, as Easter moves
SECOND_SEASON_LAGS = ("long same", "usual long same")
LEAST_SCALE = 0.5  # of a series' recent size, so that a dip to 0 doesn't blow up its changes


def lag_names(horizon: Horizon) -> dict[str, str]:
    """Each lag in plain words, by its key in this package. The most useful come first."""
    step = horizon.clock.noun
    latest, few = f"latest {step}", f"latest {LATEST_FEW} {step}s"
    names = {"baseline": "simple forecasts that suit the series", "latest": latest}
    for season, key in zip(horizon.seasons, ["same", "long same"], strict=False):
        last_season = "yesterday" if season.noun == "day" else f"last {season.noun}"
        names[f"usual {key}"] = f"same {step} in past {season.noun}s"
        names[key] = f"same {step} {last_season}"
    if horizon.seasons:
        season_noun = horizon.seasons[0].noun
        names["usual latest"] = f"{latest} in past {season_noun}s"
        names["earlier latest"] = f"{latest} a {season_noun} before"
        names["usual few"] = f"{few} in past {season_noun}s"
    if not horizon.seasons or horizon.seasons[0].noun != "year":  # no level returns after years
        names["long"] = f"latest {RECENT_WINDOWS * horizon.window} {step}s"
    return names | {"few": few, "gap": f"{step}s ahead"}


class View(NamedTuple):
    """The series from each step's origin. The lags and drifts are changes, or 0 if unknown."""

    origins: np.ndarray
    level: np.ndarray
    scale: np.ndarray
    lags: dict[str, np.ndarray]
    recent_drift: np.ndarray  # up to the step, at the pace of the last window
    usual_drift: np.ndarray  # and at that of the last few


class Series:
    """Some series, without their wild values, and with their moving averages."""

    def __init__(self, targets: np.ndarray, horizon: Horizon) -> None:
        window = self.window = horizon.window
        self.recent = max(RECENT_WINDOWS * window, LEAST_RECENT_STEPS)
        targets = _without_wild(targets, horizon)
        sizes = np.abs(targets)
        self.targets, self.steps, self._horizon = targets, np.arange(targets.shape[1]), horizon
        scale = np.maximum(
            moving_mean(sizes, window), LEAST_SCALE * moving_mean(sizes, self.recent)
        )
        self.scale = np.where(scale > 0, scale, np.nan)
        self._latest_known = latest_known(targets)
        self._level = moving_mean(targets, window)
        self._few = moving_mean(targets, LATEST_FEW)
        self._long = moving_mean(targets, RECENT_WINDOWS * window)
        rises = (self._level - earlier(self._level, 1)) / self.scale
        rises[:, :window] = np.nan
        self._slope = moving_mean(rises, RECENT_WINDOWS * window)
        self._surprises = (targets - self._level) / self.scale
        if not horizon.seasons:
            return
        # A first season is measured against its own mean. No origin inside it may see these two.
        settled = self.steps.clip(window - 1).clip(max=self.steps[-1])
        self._base, self._base_scale = self._level[:, settled], self.scale[:, settled]
        swings = (targets - self._base) / self._base_scale
        counts = zip(horizon.seasons, [SEASONS, LONG_SEASONS], strict=False)
        self._usual = [seasonal_mean(swings, season.steps, count) for season, count in counts]
        swings_of_few = (self._few - self._base) / self._base_scale
        self._usual_few = seasonal_mean(swings_of_few, window, SEASONS)
        self._surprises -= or_zero(earlier(self._usual[0], window))

    def lasting_surprise(self) -> np.ndarray:
        """How far all of the latest few targets lie to one side of the level and the season."""
        few = [earlier(self._surprises, back) for back in range(LATEST_FEW)]
        all_above, all_below = np.min(few, axis=0).clip(0), np.max(few, axis=0).clip(max=0)
        return or_zero(all_above + all_below)

    def view(self, ahead: np.ndarray) -> View:
        """Each step sees the targets of `ahead` or more steps before it."""
        origins = np.take_along_axis(self._latest_known, (self.steps - ahead).clip(0), axis=1)
        at, gap, window = Lookup(origins), self.steps - origins, self.window
        level, scale, latest = at(self._level), at(self.scale), at(self.targets)
        means = {"latest": latest, "few": at(self._few), "long": at(self._long)}
        lags = {key: or_zero((values - level) / scale) for key, values in means.items()}
        if self._horizon.seasons:
            lags |= self._seasonal_lags(origins, scale)
        growth = or_zero((latest - Lookup(origins - window)(self.targets)) / scale)
        return View(
            origins=origins,
            level=level,
            scale=scale,
            lags=lags,
            recent_drift=growth * gap / window,
            usual_drift=or_zero(at(self._slope)) * gap,
        )

    def _seasonal_lags(self, origins: np.ndarray, scale: np.ndarray) -> dict[str, np.ndarray]:
        """What a forecast from the same place in earlier seasons would have met."""
        short, *longer = (season.steps for season in self._horizon.seasons)
        gap, season_before = self.steps - origins, Lookup(origins - short)
        back = whole_seasons(gap, short)
        row_then, origin_then = Lookup(self.steps - back), Lookup(origins - back)
        lags = {
            "same": (row_then(self.targets) - origin_then(self._base)) / scale,
            "usual same": row_then(self._usual[0]),
            "earlier latest": (season_before(self.targets) - season_before(self._base)) / scale,
            "usual latest": season_before(self._usual[0]),
            "usual few": season_before(self._usual_few),
        }
        if longer:  # these give only what the shorter season doesn't, so 0 suits an unknown one
            back = whole_seasons(gap, longer[0])
            row_then, origin_then = Lookup(self.steps - back), Lookup(origins - back)
            rise = row_then(self.targets) - origin_then(self._base)
            lags["long same"] = rise / origin_then(self._base_scale) - lags["usual same"]
            lags["usual long same"] = row_then(self._usual[1]) - lags["usual same"]
        is_settled = origins >= short - 1
        return {key: or_zero(values) * is_settled for key, values in lags.items()}


def _without_wild(targets: np.ndarray, horizon: Horizon) -> np.ndarray:
    counts = np.cumsum(~np.isnan(targets), axis=1)
    factors = np.where(counts > max(horizon.window, YOUNG), CLIP_FACTOR, float(YOUNG_CLIP_FACTOR))
    factors[counts <= LEAST_TO_CLIP] = np.nan
    return winsorised(targets, horizon.window, factors, peak_memory(horizon))


def peak_memory(horizon: Horizon) -> int:
    """For how many steps a peak makes another one no surprise."""
    longest = max((season.steps for season in horizon.clock.seasons), default=0)
    return max(round(PEAK_SEASONS * longest), LEAST_PEAK_STEPS)
