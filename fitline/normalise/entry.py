"""From the training rows to what `train` needs, in two passes."""

from collections import defaultdict

import numpy as np

from fitline.effects.design import Category, Number, Prepared
from fitline.names import counted, listed
from fitline.normalise.condense import condense
from fitline.normalise.features import check_size, count_products, encode
from fitline.normalise.notes import column_notes
from fitline.normalise.profile import profile
from fitline.normalise.roles import assign_roles
from fitline.normalise.scalers import scaling
from fitline.params import NormaliseParams
from fitline.split.dataset import Dataset
from fitline.table.summary import DATE_READINGS


def prepare(dataset: Dataset, params: NormaliseParams) -> tuple[Prepared, np.ndarray]:
    """The encoding and scaling, and the triangle of each fold."""
    roles = assign_roles(dataset, params)
    check_size(count_products(len(roles.numbers), params.degree))  # before any pass is spent
    found = profile(dataset, roles)
    train_rows = found.numbers[dataset.rule.target.name].count
    encoding = encode(dataset, roles, found, train_rows, params)
    condensed = condense(dataset, encoding)
    offsets, scales = scaling(params.scaler, encoding, condensed)
    used = {name for term in encoding.terms for name in term.columns}
    single = [name for name in encoding.columns if name not in used]  # categories of one level
    prepared = Prepared(
        encoding,
        params.scaler,
        offsets.tolist(),
        scales.tolist(),
        np.sqrt(condensed.squared_size).tolist(),
        condensed.fold_rows.tolist(),
        dataset.table.rows - sum(dataset.counts),
        roles.left_out | dict.fromkeys(single, "constant"),
        column_notes(roles, found, encoding, train_rows),
    )
    return prepared, condensed.folds


def describe(prepared: Prepared) -> list[str]:
    encoding = prepared.encoding
    groups = defaultdict(list)
    for feature in encoding.features:
        if isinstance(feature, Number):
            groups["Dates, as days" if feature.reading in DATE_READINGS else "Numbers"].append(
                feature.label
            )
        elif feature.name not in prepared.left_out:
            groups["Categories"].append(
                f"{feature.name} ({counted(len(feature.levels) + feature.pooled, 'level')})"
            )
    for name, reason in prepared.left_out.items():
        groups[f"Left out ({reason})"].append(name)
    for feature in encoding.features:
        if isinstance(feature, Number) and feature.filled:
            groups["Filled with the training mean"].append(
                f"{feature.name} ({counted(feature.filled, 'row')})"
            )
        elif isinstance(feature, Category) and feature.pooled:
            groups["Pooled as (other)"].append(
                f"{feature.name} ({counted(feature.pooled, 'rare level')})"
            )
    return [
        f"Made {counted(len(encoding.terms), 'term')}; scaler: {prepared.scaler}.",
        *(f"{title}: {listed(names, 40)}" for title, names in groups.items()),
        *(f"Note: {note}" for note in prepared.notes),
    ]
