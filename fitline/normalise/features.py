"""From the profile of the training rows to each column's feature and main effect."""

from dataclasses import dataclass

import numpy as np

from fitline.effects.compose import Main
from fitline.effects.features import AnyFeature, Number
from fitline.model.notes import Note
from fitline.names import listed, unique_names
from fitline.normalise import categories
from fitline.normalise.chosen import count_products, line
from fitline.normalise.params import NormaliseParams
from fitline.normalise.profile import Profile
from fitline.normalise.roles import Roles
from fitline.table.summary import Column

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
    centre = moments.mean if intercept else 0.0
    filled = profile.rows - moments.count
    return Number(
        column.name,
        column.name,
        column.meaning,
        log,
        shift,
        moments.mean,
        centre,
        filled,
        moments.sd,
        (low, high),
    )


def features(roles: Roles, profile: Profile, params: NormaliseParams, most_terms: int) -> Features:
    counted = _categories(roles, profile)
    categories.set_baselines(counted, params.baseline)
    poolable = [
        c for c in counted.values() if not c.period and c.name not in roles.named_categories
    ]
    for category in poolable if params.terms == "plain" else ():  # a penalty copes with rare ones
        category.pool_rare()
    terms = count_products(len(roles.numbers), params.degree) + KNOTS * len(params.curves)
    terms += sum(category.terms for category in counted.values())
    notes = []
    if squeezed := categories.pool_to_fit(poolable, terms - most_terms):
        notes.append(
            Note(
                f"To stay within {most_terms:,} terms, the rarest levels of "
                f"{listed(squeezed)} are pooled."
            )
        )
    found: list[AnyFeature] = []
    mains: dict[str, Main] = {}
    for column in _counters_last(roles):
        if column.name not in roles.categories:
            own = number(column, profile, column.name in roles.logged, params.intercept)
            found.append(own)
            mains[own.name] = line(own)
        for category in (c for c in counted.values() if c.column.name == column.name):
            found.append(category.feature())
            mains[category.name] = category.effect()
    return Features(found, mains, notes)


def _categories(roles: Roles, profile: Profile) -> dict[str, categories.Counted]:
    found = {}
    taken = [column.name for column in roles.features]
    for column in roles.features:
        if column.name in roles.categories:
            found[column.name] = categories.of_column(
                column, profile.levels[column.name], profile.rows
            )
        for period in roles.calendar.get(column.name, []):
            name = unique_names([*taken, f"{column.name}.{period}"])[-1]
            counted = categories.of_period(
                name, column, period, profile.periods[column.name, period]
            )
            if len(counted.counts.keys() - {""}) > 1:  # a date with no time has no hour
                found[name] = counted
    return found


def _counters_last(roles: Roles) -> list[Column]:
    """Of two terms that determine each other the later goes, and a date says more."""
    has_date = any(column.is_date for column in roles.numbers)
    return sorted(roles.features, key=lambda column: has_date and column.counts_rows)
