"""Choosing the terms: a baseline and levels for each category, and products of the numbers."""

import math
from collections import Counter
from itertools import combinations_with_replacement

import polars as pl
from msgspec import structs

from fitline.effects.design import INTERCEPT, Category, Encoding, Number, Term
from fitline.errors import FitlineError
from fitline.names import unique_names
from fitline.normalise.profile import Profile
from fitline.normalise.roles import Roles
from fitline.params import NormaliseParams
from fitline.split.dataset import Dataset
from fitline.table.cells.values import level_keys
from fitline.table.summary import Column

MAX_TERMS = 2_500
MAX_LEVELS = 100


def count_products(numbers: int, degree: int) -> int:
    return math.comb(numbers + degree, degree) - 1


def check_size(terms: int) -> None:
    if terms > MAX_TERMS:
        raise FitlineError(
            f"The model would have {terms:,} terms, and the limit is {MAX_TERMS:,}. "
            "Lower `degree`, or `drop` some columns."
        )


def encode(
    dataset: Dataset, roles: Roles, profile: Profile, rows: int, params: NormaliseParams
) -> Encoding:
    def number(column: Column) -> Number:
        found = profile.numbers[column.name]
        mean = found.mean if found.count else 0.0
        centre = mean if params.intercept else 0.0
        logged, filled = column.name in roles.logged, rows - found.count
        return Number(column.name, column.reading, logged, mean, centre, filled, column.unit)

    features = [
        _category(column, profile.levels[column.name], rows)
        if column.name in roles.categories
        else number(column)
        for column in roles.features
    ]
    terms = _terms(features, params)
    if not terms and not params.intercept:
        raise FitlineError(
            "No feature is left, and with `intercept: false` there is nothing to fit."
        )
    table = dataset.table
    return Encoding(
        number(dataset.rule.target),
        features,
        terms,
        params.intercept,
        table.missing,
        table.positions,
    )


def _category(column: Column, spellings: Counter[str], rows: int) -> Category:
    by_use = sorted(spellings, key=lambda spelling: (-spellings[spelling], spelling))
    counts, shown = Counter[str](), dict[str, str]()
    for spelling, key in zip(
        by_use, level_keys(pl.Series(by_use), column.level_reading), strict=True
    ):
        counts[key] += spellings[spelling]
        shown.setdefault(key, spelling)
    top = sorted(counts, key=lambda key: (-counts[key], key))[:MAX_LEVELS]
    # Not simply the most frequent, which would change with the seed when two are close.
    baseline = min(key for key in top if 5 * counts[key] >= 4 * counts[top[0]])
    kept = sorted(
        key for key in top if counts[key] >= 5 or 20 * counts[key] >= rows or key == baseline
    )
    levels = [shown[key] for key in kept]
    return Category(
        column.name, column.level_reading, levels, kept.index(baseline), len(counts) - len(kept)
    )


def _terms(features: list[Number | Category], params: NormaliseParams) -> list[Term]:
    terms = []
    has_constant = params.intercept
    for feature in features:
        if isinstance(feature, Number):
            terms.append(Term(feature.label, (feature.name,)))
            continue
        labels = [level or "(missing)" for level in feature.levels] + ["(other)"] * bool(
            feature.pooled
        )
        terms += [
            Term(f"{feature.name}={label}", (feature.name,), code)
            for code, label in enumerate(labels)
            if code != feature.baseline or not has_constant
        ]
        has_constant = True  # all the levels of one category add up to it
    numbers = [feature for feature in features if isinstance(feature, Number)]
    check_size(len(terms) - len(numbers) + count_products(len(numbers), params.degree))
    for degree in range(2, params.degree + 1):
        terms += map(_product, combinations_with_replacement(numbers, degree))
    if params.degree > 1:
        # Levels have no products, so they must not be the reason that a number is left out.
        terms.sort(key=lambda term: term.code is not None)
    # The table may have a column called x^2 already.
    names = unique_names([INTERCEPT, *(term.name for term in terms)])[1:]
    return [structs.replace(term, name=name) for term, name in zip(terms, names, strict=True)]


def _product(factors: tuple[Number, ...]) -> Term:
    powers = Counter(factors).items()
    name = "*".join(factor.label + (f"^{power}" if power > 1 else "") for factor, power in powers)
    return Term(name, tuple(factor.name for factor in factors))
