"""Migrating model.json from format 1, which listed terms and not effects."""

from functools import partial
from typing import Any

import msgspec
import numpy as np
lazy from scipy.special import stdtrit

from fitline.algebra.triangle import from_rows, inverse, to_rows, widened
from fitline.effects.design import Design
from fitline.effects.features import AnyFeature, Category, Number, Target
from fitline.effects.kinds import AnyEffect, Levels, Line, Product
from fitline.model.file import FORMAT, Estimate, Interval, ModelFile, Training
from fitline.model.strengths import strengths
from fitline.table.summary import Meaning

Json = dict[str, Any]


def migrate(old: Json) -> ModelFile:
    encoding, interval = old["encoding"], old["interval"]
    estimates = old["terms"][len(old["terms"]) - len(encoding["terms"]) :]
    root = from_rows(interval["inverse"]) if interval else None
    gram = _gram(old, np.array([term["sd"] for term in estimates]), root)
    spreads = {term["name"]: term["sd"] for term in estimates}
    features = [_feature(f, encoding["missing"], spreads) for f in encoding["features"]]
    effects, places = _effects(encoding, features, gram[0] / gram[0, 0])
    target = Target(**msgspec.structs.asdict(_feature(encoding["target"], encoding["missing"], {})))
    design = Design(target, features, effects, encoding["intercept"], [], encoding["positions"])

    # A level that was left out now has a term, with a weight of 0.
    wide = partial(widened, places=places, size=design.width)
    if len(old["weights"]) != len(places):
        raise ValueError("its terms and weights disagree")
    weights = wide(np.array(old["weights"], float))
    of_levels = {term["name"] for term in encoding["terms"] if "code" in term}
    if root is not None:
        margin = interval["quantile"] * interval["sd"]
        rows = to_rows(wide(root))
        interval = Interval(interval["coverage"], "classical", [0.0], [-margin], [margin], rows)
    freedom = old["training"]["rows"] - len(old["terms"])
    has_errors = any(term["std_error"] is not None for term in old["terms"])
    training = old["training"] | {"errors": "classical" if has_errors else None}
    return ModelFile(
        format=FORMAT,
        target=old["target"],
        terms=[_estimate(term, freedom, term["name"] in of_levels) for term in old["terms"]],
        effects=strengths(design, weights, wide(gram)),
        left_out=old["left_out"],
        notes=old["notes"],
        public_notes=[],
        training=msgspec.convert(training, Training),
        encoding=design,
        weights=weights.tolist(),
        scale=1.0,
        limits=None,
        interval=interval,
    )


def _estimate(old: Json, freedom: int, quotes_a_cell: bool) -> Estimate:
    lower = upper = None
    if old["std_error"] is not None:
        margin = float(stdtrit(freedom, 0.975)) * old["std_error"]
        lower, upper = old["coefficient"] - margin, old["coefficient"] + margin
    return Estimate(**old, lower=lower, upper=upper, quotes_a_cell=quotes_a_cell)


def _feature(old: Json, missing: list[str], spreads: dict[str, float]) -> AnyFeature:
    name, meaning = old["name"], Meaning(old["reading"], tuple(missing), old.get("unit", ""))
    if old["role"] == "category":
        return Category(name, name, meaning, old["levels"], old["pooled"])
    sd = spreads.get(f"log({name})" if old["log"] else name, 0.0)
    figures = {key: old[key] for key in ("log", "fill", "centre", "filled")}
    return Number(name, name, meaning, sd=sd, **figures)


def _effects(
    encoding: Json, features: list[AnyFeature], means: np.ndarray
) -> tuple[list[AnyEffect], list[int]]:
    """And the new place of the ones and of each old term."""
    by_name = {feature.name: feature for feature in features}
    lines = {f.name: Line(f.name, f.label, f.centre) for f in features if isinstance(f, Number)}
    baselines = {f["name"]: f.get("baseline") for f in encoding["features"]}
    codes: dict[tuple[str, ...], dict[int | None, int]] = {}  # the old place of each
    for place, term in enumerate(encoding["terms"], 1):
        codes.setdefault(tuple(term["columns"]), {})[term.get("code")] = place
    effects: list[AnyEffect] = []
    places, start = [0], 1
    for columns, own in codes.items():
        feature = by_name[columns[0]]
        if isinstance(feature, Number):
            factors = tuple(lines[name] for name in columns)
            effects.append(Product(factors) if columns[1:] else factors[0])
            places.append(start)
        else:
            shares = np.zeros(len(feature.labels))
            shares[np.array(list(own))] = means[list(own.values())]
            shares[baselines[feature.name]] += 1 - shares.sum()
            baseline = None if baselines[feature.name] in own else baselines[feature.name]
            labels = tuple(feature.labels)
            effects.append(Levels(feature.name, labels, tuple(shares.tolist()), baseline))
            places += (start + effects[-1].term_of_node()[np.array(list(own))]).tolist()
        start += effects[-1].width
    return effects, places


def _gram(old: Json, spreads: np.ndarray, root: np.ndarray | None) -> np.ndarray:
    """The mean products of [1 X]. The interval implies them, but for what a penalty added."""
    terms = old["encoding"]["terms"]
    is_level = np.array(["code" in term for term in terms], bool)
    is_single = np.array([len(term["columns"]) == 1 for term in terms], bool)
    if not old["encoding"]["intercept"]:  # the spreads are then root mean squares
        fills = {f["name"]: f.get("fill", 0) for f in old["encoding"]["features"]}
        of_numbers = [np.prod([fills[name] for name in term["columns"]]) for term in terms]
        means, squares = np.where(is_level, spreads**2, of_numbers), spreads**2
    elif root is None:
        means = np.where(is_level, 0.5 - np.sqrt((0.25 - spreads**2).clip(0)), 0)
        squares = spreads**2 + means**2
    else:
        factor = inverse(root.T)
        gram = factor.T @ factor / factor[0, 0] ** 2
        squares = np.where(is_single, spreads**2 + gram[0, 1:] ** 2, gram.diagonal()[1:])
        np.fill_diagonal(gram[1:, 1:], squares)
        return gram
    gram = np.diag(np.append(1, squares))
    gram[0, 1:] = gram[1:, 0] = means
    return gram
