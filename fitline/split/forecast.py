"""What `horizon` adds to an ordered split: the clock, the seasons, and checks of the series."""

from functools import partial

import numpy as np
from msgspec import structs

from fitline.effects.features import Feature, Number
from fitline.errors import FitlineError
from fitline.fitting.response import FAMILIES, family_of
from fitline.names import counted, listed
from fitline.notes import Note
from fitline.past.clock import Clock, find_clock, read_times
from fitline.past.horizon import Horizon
from fitline.split.dataset import Dataset, Rows, Split
from fitline.split.kinds import Kind
from fitline.split.params import SplitParams
from fitline.table.part import Part
from fitline.table.summary import Column
lazy from fitline.past.history import History, read_history
lazy from fitline.past.lags import lag_names

SEASONS_NEEDED = 1.5  # that the training rows must span, for a season to be used
# As in 20244, 202452 and 20241231: the place of the year, and the highest number that follows it.
DATE_FORMS = (10, 4), (100, 53), (10_000, 1231)
ADJACENT_SHARE = 0.01  # of the targets, that must follow another in their series
COMPLETE_SHARE = 1 / 3  # of the training rows, which must remain after a burn-in
LEAST_COMPLETE = 10  # rows, likewise


def check_forecast(params: SplitParams, kind: Kind, target: Column) -> None:
    """Refuses the params that don't go with `horizon`, or that need it."""
    if not params.horizon:
        if params.series:
            raise FitlineError("`series` needs `horizon`: how many steps ahead to forecast.")
        return
    if not kind.is_ordered or not kind.by:
        raise FitlineError("`horizon` needs `split: ordered`, and the time's column in `split_by`.")
    if not kind.by.is_date and not kind.by.whole:
        raise FitlineError(
            f'split_by: a forecast needs dates or whole numbers, and "{kind.by.name}" has neither.'
        )
    if not target.is_quantity or target.name == kind.by.name:
        raise FitlineError(f'A forecast needs a `target` of amounts, and "{target.name}" is none.')
    for param in ("positive", "exposure", "weight"):
        if getattr(params, param) is not None:
            raise FitlineError(f"A forecast takes no `{param}`. Set that or `horizon` to null.")
    if FAMILIES[family_of(params.family)].needs_newton:
        raise FitlineError("A forecast takes counts as they are. Set `family: auto`.")


def with_horizon(dataset: Dataset, steps: int, series: list[str]) -> Dataset:
    table, by = dataset.table.summary, dataset.split.kind.by
    assert by
    time, keys = _as_feature(by), []
    for column in dict.fromkeys(table.column(name, "series") for name in series):
        if column.name in (by.name, dataset.split.target.name):
            raise FitlineError(f'series: "{column.name}" is the time or the target. Take it off.')
        keys.append(Feature(column.name, column.name, column.as_levels))
    horizon = Horizon(steps, time, keys, _clock(dataset, time))
    trained = np.concatenate([*dataset.map(partial(_trained_ends, horizon), "reading the times")])
    if steps > np.ptp(trained):
        raise FitlineError(
            f"horizon: {steps:,} is longer than the history, as the training rows span "
            f"{counted(int(np.ptp(trained)) + 1, horizon.clock.noun)}. Lower it, or add rows."
        )
    horizon = structs.replace(horizon, last_trained=int(trained.max()))
    history = history_of(_with(dataset, horizon=horizon), horizon)
    _check_in_step(horizon, history)
    horizon = _with_seasons(horizon, history)
    if taken := [c.name for c in table.columns if c.name in lag_names(horizon).values()]:
        raise FitlineError(f'A forecast makes a feature "{taken[0]}". Rename that column.')
    return _with(dataset, horizon=horizon, notes=_notes(horizon, history))


def history_of(dataset: Dataset, horizon: Horizon) -> History:
    return read_history(dataset.scan, horizon, _as_feature(dataset.split.target))


def _as_feature(column: Column) -> Number:
    return Number(column.name, column.name, column.meaning)


def _with(dataset: Dataset, **changes: object) -> Dataset:
    return Dataset(dataset.table, structs.replace(dataset.split, **changes))


def _clock(dataset: Dataset, time: Number) -> Clock:
    def distinct_times(part: Part) -> np.ndarray:
        values, rows = np.unique(read_times(part, time, "elapsed"), return_index=True)
        local_days = read_times(part.take(rows), time, "days") if time.is_date else values
        return np.stack([values, local_days])

    values, local_days = map(np.unique, np.hstack([*dataset.scan(distinct_times)]))
    if not time.is_date and _are_like_dates(values):
        raise FitlineError(
            f'split_by: "{time.name}" holds numbers such as {values[0]:.0f}, which seem to be '
            "dates. A forecast would count on from them, so write 2024-12-31, 2024-12 or 2024-W52."
        )
    if clock := find_clock(time, values, local_days):
        return clock
    raise FitlineError(
        f'split_by: the times in "{time.name}" have no regular step, which a forecast needs. '
        "Add the rows up by hour, day, week or month, with the same times for all series, "
        "or set `horizon: null`."
    )


def _are_like_dates(numbers: np.ndarray) -> bool:
    for place, highest in DATE_FORMS:
        years, rest = np.divmod(numbers, place)
        if np.all((years >= 1900) & (years < 2100) & (rest >= 1) & (rest <= highest)):
            return True
    return False


def _check_in_step(horizon: Horizon, history: History) -> None:
    """Weekly series that lie on different weekdays would pass for daily ones with gaps."""
    is_known = ~np.isnan(history.targets)
    follows = is_known[1:] & is_known[:-1]
    follows[history.starts[1:-1] - 1] = False  # where one series' cells meet the next one's
    if follows.sum() < ADJACENT_SHARE * (is_known.sum() - len(history.ids)):
        noun = horizon.clock.noun
        raise FitlineError(
            f'split_by: the times in "{horizon.time.name}" are a {noun} apart, but a series hardly '
            f"ever has two {noun}s in a row. Give all series the same times, such as Mondays."
        )


def _trained_ends(horizon: Horizon, rows: Rows) -> np.ndarray:
    """The first and the last step of a part's training rows, if it has any."""
    steps = horizon.steps_of(rows.part)[rows.is_training()]
    return np.array([steps.min(), steps.max()]) if len(steps) else steps


def _with_seasons(horizon: Horizon, history: History) -> Horizon:
    spans = (np.minimum(history.lasts, horizon.last_trained) - history.firsts + 1).clip(0)
    seasons = [own for own in horizon.clock.seasons if spans.max() >= SEASONS_NEEDED * own.steps]
    horizon = structs.replace(horizon, seasons=seasons)
    complete = (spans - horizon.window - horizon.steps / 2).clip(0)
    has_enough = complete.sum() >= max(COMPLETE_SHARE * spans.sum(), LEAST_COMPLETE)
    return structs.replace(horizon, burn_in=horizon.window if has_enough else 0)


def _notes(horizon: Horizon, history: History) -> list[Note]:
    notes, noun = [], horizon.clock.noun
    periods = int(np.sum(history.lasts - history.firsts + 1))
    if absent := periods - np.count_nonzero(~np.isnan(history.targets)):
        text = f"The series have no target for {absent:,} of their {counted(periods, noun)}."
        notes.append(Note(f"{text} Those count as unknown. If they mean 0, add rows that say so."))
    if horizon.clock.scale == "number":
        text = f"{horizon.time.name} holds whole numbers, which tell no season."
        notes.append(Note(f"{text} To use the same time last week or last year, write dates."))
    return notes


def describe_forecast(split: Split) -> list[str]:
    horizon, by = split.horizon, split.kind.by
    if not horizon:
        is_by_date = split.kind.is_ordered and by and by.is_date
        hint = "To forecast from the target's own past, set `horizon` to the steps to look ahead."
        return [hint] if is_by_date else []
    seasons = [f"a {s.noun} of {counted(s.steps, horizon.clock.noun)}" for s in horizon.seasons]
    lines = [f"Forecasting {horizon.in_words()}. Seasons: {listed(seasons) or 'none'}."]
    return lines + [f"Note: {note.text}" for note in split.notes]
