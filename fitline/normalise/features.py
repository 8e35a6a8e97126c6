"""From the profile of the training rows to each column's feature, and the effects asked for."""

import math
from dataclasses import dataclass

import numpy as np
from msgspec import structs

from fitline import names
from fitline.effects.calendar import FINE_PERIODS, Period
from fitline.effects.compose import Main, composed, curve, knots
from fitline.effects.features import AnyFeature, Inputs, Lag, Number
from fitline.effects.kinds import ENDLESS, AnyEffect, Line
from fitline.errors import FitlineError
from fitline.names import listed, unique_names
from fitline.normalise import categories
from fitline.normalise.guesses import level_notes
from fitline.normalise.params import NormaliseParams
from fitline.normalise.profile import Profile
from fitline.normalise.roles import Roles
from fitline.notes import Note
from fitline.table.summary import Column

MAX_TERMS = 2_500
WEEK = 7  # days. Monthly dates may vary by so many, to miss weekends and holidays
KNOTS = 8  # the most terms that a chosen curve has


@dataclass(frozen=True)
class Features:
    features: list[AnyFeature]
    mains: dict[str, Main]
    notes: list[Note]


def number(column: Column, profile: Profile, log: bool, intercept: bool) -> Number:
    found = profile.numbers[column.name]
    shift = float(log and found.range[0] == 0)
    moments = found.moments[shift if log else None]
    plain = Number(column.name, column.name, column.meaning, log, shift)
    low, high = plain.forward(np.array(found.range)).tolist() if moments.count else (0.0, 0.0)
    return structs.replace(
        plain,
        fill=moments.weighted_mean,
        centre=moments.mean if intercept else 0.0,
        filled=profile.rows - moments.count,
        sd=moments.sd,
        range=(low, high),
    )


def features(
    roles: Roles, target: Column, profile: Profile, params: NormaliseParams, most_terms: int
) -> Features:
    counted = _categories(roles, profile, params)
    categories.set_baselines(counted, params.baseline)
    poolable = [c for c in counted.values() if not (c.period or c.name in roles.named_categories)]
    if params.terms == "plain":  # a penalty copes with rare levels
        for category in poolable:
            category.pool_rare()
    terms = count_products(len(roles.numbers), params.degree) + KNOTS * len(params.curves)
    terms += sum(category.terms for category in counted.values())
    notes = level_notes(poolable, params.categorical)
    if squeezed := categories.pool_to_fit(poolable, terms - most_terms):
        pooled = f"the rarest levels of {listed(squeezed)} are pooled"
        notes.append(Note(f"To stay within {most_terms:,} terms, {pooled}."))

    found: list[AnyFeature] = []
    mains: dict[str, Main] = {}
    for column in _counters_last(roles):
        if column.name not in roles.categories and column.name != roles.without_line:
            own = number(column, profile, column.name in roles.logged, params.intercept)
            if column.name in roles.lags:
                own = structs.replace(own, column=target.name, meaning=target.meaning)
                own = Lag(**structs.asdict(own))
            found.append(own)
            mains[own.name] = Line(own.name, own.label, own.centre)
        for category in (c for c in counted.values() if c.column.name == column.name):
            found.append(category.feature())
            mains[category.name] = category.effect()
    return Features(found, mains, notes)


def _categories(
    roles: Roles, profile: Profile, params: NormaliseParams
) -> dict[str, categories.Counted]:
    found = {}
    taken = [column.name for column in roles.features]
    for column in roles.features:
        if column.name in roles.categories:
            spellings = profile.levels[column.name]
            found[column.name] = categories.of_column(column, spellings, profile.rows)
        for period in roles.calendar.get(column.name, []):
            name = unique_names([*taken, f"{column.name}.{period}"])[-1]
            tally = profile.periods[column.name, period]
            varies = np.count_nonzero(tally[:-1]) > 1  # a date with no time has no hour
            if varies and (names.matches(name, params.paired) or _recurs(period, column, profile)):
                found[name] = categories.of_period(name, column, period, tally)
    return found


def _recurs(period: Period, date: Column, profile: Profile) -> bool:
    """A week that is seen once would stand for the trend, and in monthly rows for the month."""
    if period not in FINE_PERIODS:
        return True
    first, last = profile.numbers[date.name].range
    days = profile.periods.get((date.name, "day"), np.zeros(0))
    return last - first >= FINE_PERIODS[period] and int(np.count_nonzero(days)) > WEEK


def _counters_last(roles: Roles) -> list[Column]:
    """Of two terms that determine each other the later goes, and a date says more."""
    has_date = any(column.is_date for column in roles.numbers)
    return sorted(roles.features, key=lambda column: has_date and column.counts_rows)


def count_products(numbers: int, degree: int) -> int:
    return math.comb(numbers + degree, degree) - 1


def check_size(terms: int) -> None:
    if terms > MAX_TERMS:
        raise FitlineError(
            f"The model would have {terms:,} terms, and the limit is {MAX_TERMS:,}. "
            "Lower `degree`, take some off `pairs` or `categorical`, or `drop` some columns."
        )


def with_curves(
    mains: dict[str, Main], features: list[AnyFeature], curved: list[str], sample: Inputs
) -> dict[str, Main]:
    numbers = {feature.name: feature for feature in features if isinstance(feature, Number)}
    count = int(np.clip(np.cbrt(sample.rows), 3, 9))  # few, as they may get no penalty
    curves = {}
    for typed in curved:
        name = names.find(typed, list(numbers), "curves", "number or date in use called")
        at = knots(sample[name], count)
        if len(at) > 2:
            curves[name] = curve(numbers[name], at, baseline=0, ends=ENDLESS)
    return mains | curves


def chosen_effects(mains: dict[str, Main], params: NormaliseParams) -> list[AnyEffect]:
    pairs = []
    for typed in params.pairs:
        one, other = (names.find(name, list(mains), "pairs", "feature") for name in typed)
        if one == other:
            raise FitlineError(f'pairs: "{one}" is paired with itself. For a bend, use `curves`.')
        pairs.append((mains[one], mains[other]))
    effects = composed(list(mains.values()), params.degree, pairs, params.intercept)
    check_size(sum(effect.width for effect in effects))
    if not effects and not params.intercept:
        raise FitlineError(
            "No feature is left, and with `intercept: false` there is nothing to fit."
        )
    return effects
