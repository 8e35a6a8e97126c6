"""What `normalise` prints."""

from collections import defaultdict

from fitline.effects.features import Number
from fitline.names import counted, listed
from fitline.normalise.record import Prepared, Terms
from fitline.split.dataset import Dataset


def describe(terms: Terms, dataset: Dataset) -> list[str]:
    prepared = terms.prepared
    design = prepared.design
    lines = [f"Made {counted(design.width - 1, 'term')}; scaler: {prepared.scaler}."]
    if terms.response.fit_unit:
        lines.append(f"The target is {terms.response.fit_unit}.")
    if skipped := dataset.split.train_rows - sum(prepared.fold_rows):
        lines.append(f"Skipped {counted(skipped, 'training row')} with a missing number.")
    lines += [
        f"{title}: {listed(dict.fromkeys(names), 20)}" for title, names in _groups(prepared).items()
    ]
    return lines + [f"Note: {note.text}" for note in prepared.notes]


def _groups(prepared: Prepared) -> dict[str, list[str]]:
    design = prepared.design
    groups, later = defaultdict(list), defaultdict(list)
    for feature in design.features:
        if isinstance(feature, Number):
            groups["Dates, as days" if feature.is_date else "Numbers"].append(feature.label)
            if feature.filled:
                later["Filled with the training mean"].append(
                    f"{feature.name} ({counted(feature.filled, 'row')})"
                )
        else:
            groups["Categories"].append(
                f"{feature.name} ({counted(len(feature.levels) + feature.pooled, 'level')})"
            )
            if feature.pooled:
                later["Pooled as (other)"].append(
                    f"{feature.name} ({counted(feature.pooled, 'rare level')})"
                )
    for effect in design.effects:
        if not effect.is_plain:
            groups[effect.family].append("*".join(effect.features))
    for name, reason in prepared.left_out.items():
        groups[f"Left out ({reason})"].append(name)
    return groups | later
