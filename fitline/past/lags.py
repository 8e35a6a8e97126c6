"""What some series show from each origin: their level, and how their past lay beside it.

An origin is the last step whose target a forecast may see. Each array here has a row for each
series and a column for each step, and nothing in it depends on a later step.
"""

from typing import NamedTuple

import numpy as np

from fitline.past.horizon import Horizon
from fitline.past.windows import Lookup, earlier, latest_known, moving_mean, seasonal_mean

LATEST_FEW = 3  # steps
RECENT_WINDOWS, LEAST_RECENT_STEPS = 4, 30  # over which a series' size and noise are measured
SEASONS, LONG_SEASONS = 8, 4  # that are averaged, of the shorter season and of the longer
LEAST_UNIT = 0.5  # of a series' recent size, so that a dip to 0 doesn't blow up its changes
LEAST_ERRORS = 3  # that it takes to tell a series' noise
MEMORY = 4  # recent stretches, over which the simple forecasts are judged
SHARPNESS = 10  # a simple forecast's weight falls with this power of its mean squared error


class Origins(NamedTuple):
    """What each row's series showed at the row's origin. A row with no past has a level of NaN."""

    level: np.ndarray
    unit: np.ndarray  # about the size of the level; 0 for a series with nothing but zeros of late
    floor: np.ndarray  # of a forecast: 0, unless the series has been negative
    noise: np.ndarray  # the simple forecasts' recent error, in units
    reach: np.ndarray  # the size of the row's largest lag, in units
    ahead: np.ndarray  # the row sees only the targets of so many steps before it, or more
    gap: np.ndarray  # the steps back to the latest of those, which is `ahead` unless it is absent
    is_moving: np.ndarray  # the series is stuck at one value neither there nor at the row
    is_complete: np.ndarray  # its origin lies past the burn-in, so that it may be fitted
    latest_value: np.ndarray
    latest_season: np.ndarray  # the value at the row's place in it, or else the latest value

    @property
    def has_past(self) -> np.ndarray:
        return ~np.isnan(self.level)

    @property
    def is_new(self) -> np.ndarray:
        """The series is too young to have shown its season or its noise."""
        return self.has_past & (np.isnan(self.noise) | ~self.is_complete)

    def change(self, values: np.ndarray) -> np.ndarray:
        """How far values lie above the level, in units. That is what the model predicts."""
        zeros = np.zeros(len(values))
        return np.divide(values - self.level, self.unit, out=zeros, where=self.unit > 0)

    def value(self, changes: np.ndarray) -> np.ndarray:
        return np.maximum(self.level + self.unit * changes, self.floor)

    def take(self, rows: np.ndarray | slice) -> Origins:
        return Origins(*(array[rows] for array in self))


def lag_names(horizon: Horizon) -> dict[str, str]:
    """Each lag in plain words, by its key in this module. The most useful come first."""
    step = horizon.clock.noun
    latest, few = f"latest {step}", f"latest {LATEST_FEW} {step}s"
    names = {"blend": "simple forecasts that suit the series", "latest": latest}
    for season, key in zip(horizon.seasons, ["same", "long same"], strict=False):
        names[f"usual {key}"] = f"same {step} in past {season.noun}s"
        names[key] = f"same {step} {'yesterday' if season.noun == 'day' else f'last {season.noun}'}"
    if horizon.seasons:
        season_noun = horizon.seasons[0].noun
        names["usual latest"] = f"{latest} in past {season_noun}s"
        names["earlier latest"] = f"{latest} a {season_noun} before"
        names["usual few"] = f"{few} in past {season_noun}s"
    long = f"latest {RECENT_WINDOWS * horizon.window} {step}s"
    return names | {"few": few, "long": long, "gap": f"{step}s ahead"}


class _View(NamedTuple):
    """The series, as each step's origin saw them."""

    origins: np.ndarray
    level: np.ndarray
    unit: np.ndarray
    lags: dict[str, np.ndarray]  # as changes, with 0 for one that is unknown
    simple: np.ndarray  # some simple forecasts of the change, along the first axis


@np.errstate(invalid="ignore", divide="ignore", over="ignore")
def look_back(
    targets: np.ndarray, ahead: np.ndarray, horizon: Horizon
) -> tuple[Origins, dict[str, np.ndarray]]:
    """Each step's origin and lags, from the targets of `ahead` or more steps before it."""
    series = _Series(targets, horizon)
    errors, noise = series.track_record()
    view = series.view(ahead)
    at, gap = Lookup(view.origins), series.steps - view.origins
    lags = view.lags | {"blend": _blend(view.simple, [*map(at, errors)]), "gap": gap}
    latest, is_stuck = at(targets), _is_stuck(targets)
    same = Lookup(series.steps - _whole_seasons(gap, horizon.window))(targets)
    origins = Origins(
        level=np.where(gap > 0, view.level, np.nan),
        unit=np.nan_to_num(view.unit),
        floor=np.where(at(np.fmin.accumulate(targets, axis=1)) < 0, -np.inf, 0),
        noise=at(noise),
        reach=np.max(np.abs([*view.lags.values()]), axis=0),
        ahead=ahead,
        gap=gap,
        is_moving=(view.unit > 0) & ~is_stuck & ~np.take_along_axis(is_stuck, view.origins, axis=1),
        is_complete=(gap > 0) & (view.origins >= horizon.burn_in),
        latest_value=latest,
        latest_season=np.where(np.isnan(same) | (not horizon.seasons), latest, same),
    )
    return origins, lags


class _Series:
    """Some series, with their moving averages."""

    def __init__(self, targets: np.ndarray, horizon: Horizon) -> None:
        window, sizes = horizon.window, np.abs(targets)
        self.steps = np.arange(targets.shape[1])
        self._targets, self._horizon = targets, horizon
        self._recent = max(RECENT_WINDOWS * window, LEAST_RECENT_STEPS)
        self._latest_known = latest_known(targets)
        self._level = moving_mean(targets, window)
        self._few = moving_mean(targets, LATEST_FEW)
        self._long = moving_mean(targets, RECENT_WINDOWS * window)
        unit = np.maximum(moving_mean(sizes, window), LEAST_UNIT * moving_mean(sizes, self._recent))
        self._unit = np.where(unit > 0, unit, np.nan)
        if not horizon.seasons:
            return
        # A first season is measured against its own mean. No origin inside it may see these two.
        settled = self.steps.clip(window - 1).clip(max=self.steps[-1])
        self._base, self._base_unit = self._level[:, settled], self._unit[:, settled]
        swings = (targets - self._base) / self._base_unit
        counts = zip(horizon.seasons, [SEASONS, LONG_SEASONS], strict=False)
        self._usual = [seasonal_mean(swings, season.steps, count) for season, count in counts]
        self._usual_few = seasonal_mean((self._few - self._base) / self._base_unit, window, SEASONS)
        rises = (self._level - earlier(self._level, 1)) / self._unit
        rises[:, :window] = np.nan
        self._slope = moving_mean(rises, RECENT_WINDOWS * window)

    def view(self, ahead: np.ndarray) -> _View:
        """Where a series has a gap, the origin is the last step before it."""
        origins = np.take_along_axis(self._latest_known, (self.steps - ahead).clip(0), axis=1)
        at, gap, window = Lookup(origins), self.steps - origins, self._horizon.window
        level, unit, latest = at(self._level), at(self._unit), at(self._targets)
        lags = {"latest": latest, "few": at(self._few), "long": at(self._long)}
        lags = {key: _or_zero((values - level) / unit) for key, values in lags.items()}
        growth = _or_zero((latest - Lookup(origins - window)(self._targets)) / unit) * gap / window
        simple = [lags["latest"], np.zeros_like(level), lags["long"], lags["latest"] + growth]
        if self._horizon.seasons:
            lags |= self._seasonal_lags(origins, unit)
            usual = lags["usual same"] + _or_zero(at(self._slope)) * gap
            simple += [
                usual,
                usual + lags["latest"] - lags["usual latest"],
                lags["long"] + lags["usual same"],
                lags["same"] + lags["latest"] - lags["earlier latest"],
            ]
        return _View(origins, level, unit, lags, np.stack(simple))

    def _seasonal_lags(self, origins: np.ndarray, unit: np.ndarray) -> dict[str, np.ndarray]:
        """What a forecast from the same place in earlier seasons would have met."""
        short, *longer = (season.steps for season in self._horizon.seasons)
        gap, season_before = self.steps - origins, Lookup(origins - short)
        back = _whole_seasons(gap, short)
        row_then, origin_then = Lookup(self.steps - back), Lookup(origins - back)
        lags = {
            "same": (row_then(self._targets) - origin_then(self._base)) / unit,
            "usual same": row_then(self._usual[0]),
            "earlier latest": (season_before(self._targets) - season_before(self._base)) / unit,
            "usual latest": season_before(self._usual[0]),
            "usual few": season_before(self._usual_few),
        }
        if longer:  # these give only what the shorter season doesn't, so 0 suits an unknown one
            back = _whole_seasons(gap, longer[0])
            row_then, origin_then = Lookup(self.steps - back), Lookup(origins - back)
            rise = row_then(self._targets) - origin_then(self._base)
            lags["long same"] = rise / origin_then(self._base_unit) - lags["usual same"]
            lags["usual long same"] = row_then(self._usual[1]) - lags["usual same"]
        is_settled = origins >= short - 1
        return {key: _or_zero(values) * is_settled for key, values in lags.items()}

    def track_record(self) -> tuple[list[np.ndarray], np.ndarray]:
        """Each simple forecast's mean squared error so far, and the recent RMSE of their blend.

        They are made half a horizon ahead.
        """
        view = self.view(np.full(self._targets.shape, (self._horizon.steps + 1) // 2))
        # A series that wakes from zeros would have errors of any size in its old unit.
        unit = np.fmax(view.unit, LEAST_UNIT * self._unit)
        unit[:, 0] = np.nan
        misses = (self._targets - view.level - _or_zero(view.unit) * view.simple) / unit
        errors = [moving_mean(miss**2, MEMORY * self._recent) for miss in misses]
        blended = _blend(misses, [*map(Lookup(view.origins), errors)])
        return errors, np.sqrt(moving_mean(blended**2, self._recent, LEAST_ERRORS))


def _is_stuck(targets: np.ndarray) -> np.ndarray:
    """Where a series has kept one value for over twice as long as it ever had before."""
    steps = np.arange(targets.shape[1])
    last_move = np.maximum.accumulate(np.where(targets == earlier(targets, 1), 0, steps), axis=1)
    repeats = steps - last_move
    longest_before = np.take_along_axis(np.maximum.accumulate(repeats, axis=1), last_move, axis=1)
    return repeats + 1 > 2 * (longest_before + 1)


def _blend(forecasts: np.ndarray, errors: list[np.ndarray]) -> np.ndarray:
    """A mean in which the forecasts that have erred least count most."""
    ratios = np.fmin.reduce(errors) / np.stack(errors)
    weights = np.where(np.isnan(ratios), 1, ratios**SHARPNESS)
    return (weights * forecasts).sum(axis=0) / weights.sum(axis=0)


def _whole_seasons(gap: np.ndarray, season: int) -> np.ndarray:
    """The fewest steps that are whole seasons, and reach from a row back to its origin."""
    return (gap + season - 1) // season * season


def _or_zero(values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), 0, values)
