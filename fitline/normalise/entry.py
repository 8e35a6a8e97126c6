"""From the training rows to what `train` needs."""

from dataclasses import replace

from fitline.algebra.squares import Gram, total
from fitline.effects.compose import Main
from fitline.effects.design import Design
from fitline.effects.features import Lag, Number
from fitline.effects.matrix import DesignMatrix
from fitline.errors import FitlineError
from fitline.fitting.condense import WorkingRows, condense
from fitline.fitting.response import response_of
from fitline.fitting.rows import TrainingSet
from fitline.fitting.search.entry import MOST_PLAIN_TERMS, Searched, search
from fitline.normalise.describe import column_notes
from fitline.normalise.features import (
    MAX_TERMS,
    check_size,
    chosen_effects,
    count_products,
    features,
    with_curves,
)
from fitline.normalise.guesses import gap_notes, role_notes
from fitline.normalise.known import forecast_notes
from fitline.normalise.params import NormaliseParams
from fitline.normalise.profile import Profile, profile
from fitline.normalise.record import Prepared, Terms
from fitline.normalise.roles import assign_roles
from fitline.normalise.rounding import term_roundings
from fitline.normalise.scalers import Statistics, scaling
from fitline.normalise.target import given_target, targets_to_try, two_values_notes
from fitline.split.changes import to_fit
from fitline.split.dataset import Dataset


def normalise(dataset: Dataset, params: NormaliseParams) -> Terms:
    is_auto, target = params.terms == "auto", dataset.split.target
    if is_auto and not params.intercept:
        raise FitlineError(
            "`terms: auto` needs an intercept. Set `intercept: true`, or `terms: plain`."
        )
    dataset = to_fit(dataset)
    roles = assign_roles(dataset, params)
    check_size(count_products(len(roles.numbers), params.degree))  # before any pass is spent
    with_gaps = [c for c in roles.numbers if c.gaps and params.incomplete == "skip"]
    complete = [Number(column.name, column.name, column.meaning) for column in with_gaps]
    found = profile(dataset, roles, complete, roles.logged | ({target.name} if is_auto else set()))
    columns = features(roles, target, found, params, MOST_PLAIN_TERMS if is_auto else MAX_TERMS)
    offered = Design(
        target=given_target(dataset.split, roles, found, params.intercept),
        features=columns.features,
        effects=[],
        intercept=params.intercept,
        complete=complete,
        positions=dataset.table.summary.positions,
        encodings=dataset.table.summary.encodings,
        exposure=roles.exposure,
    )
    training = TrainingSet(dataset, offered, found.rows, found.mean_weight)
    design, searched = _with_effects(training, columns.mains, found, params)
    unused = [name for name in offered.feature_columns if name not in design.columns]
    why_unused = "no effect found" if is_auto else "constant"

    training = replace(training, design=design)
    working = WorkingRows(DesignMatrix(design), response_of(design.target))
    folds = condense(training, working, is_penalised=is_auto)
    statistics = Statistics(training, working, total(folds))
    offsets, scales = scaling(params.scaler, statistics, params.intercept)
    width = design.width + 1  # of [1 X y]
    guesses = role_notes(roles, dataset, params) + columns.notes
    guesses += gap_notes(roles, found, params) + two_values_notes(offered.target, dataset.split)
    guesses += forecast_notes(roles.left_out, roles.planned, found.constants)
    prepared = Prepared(
        design=design,
        scaler=params.scaler,
        offsets=offsets[:width].tolist(),
        scales=scales[:width].tolist(),
        baseline_scales=scales[width:].tolist(),
        noises=statistics.noises[:width].tolist(),
        roundings=term_roundings(design, found.roundings, found.rows),
        fold_rows=found.fold_rows.tolist(),
        are_grams=isinstance(folds[0], Gram),
        mean_weight=found.mean_weight,
        errors_by=roles.errors_by,
        searched=searched,
        planned=roles.planned,
        left_out=roles.left_out | dict.fromkeys(unused, why_unused),
        notes=guesses + column_notes(roles, found, dataset.split),
    )
    return Terms(prepared, folds)


def _with_effects(
    training: TrainingSet, mains: dict[str, Main], found: Profile, params: NormaliseParams
) -> tuple[Design, Searched | None]:
    design, split = training.design, training.dataset.split
    if params.terms == "plain" and not params.curves:
        return design.with_effects(chosen_effects(mains, params)), None
    sample = training.sample()
    mains = with_curves(mains, design.features, params.curves, sample.inputs)
    design = design.with_effects(chosen_effects(mains, params))
    if params.terms == "plain":
        return design, None
    targets = targets_to_try(design.target, split, found)
    # A prediction must stay in proportion to any exposure, so then it has no limits.
    seen = None if design.exposure else found.numbers[design.target.name].range
    order = split.kind.by if split.kind.is_ordered else None
    columns = training.dataset.table.summary.columns
    trends = [own.name for own in columns if own.is_date or own.counts_rows or own == order]
    trends += [own.name for own in design.numbers if isinstance(own, Lag)]  # none is clipped either
    return search(design, sample, split.kind, targets, seen, trends, training.rows)
