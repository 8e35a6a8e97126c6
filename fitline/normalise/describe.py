"""What `normalise` says: each column's role, and what an experienced analyst would notice."""

from collections import defaultdict
from dataclasses import replace

from fitline.effects.features import Lag, Number
from fitline.model.notes import drop_setting
from fitline.model.wording import family_in_words
from fitline.names import counted, listed, setting
from fitline.normalise.profile import NumberProfile, Profile, as_code
from fitline.normalise.record import Prepared, Terms
from fitline.normalise.roles import Roles
from fitline.notes import Note
from fitline.split.dataset import Dataset, Split


def describe(terms: Terms, dataset: Dataset) -> list[str]:
    prepared = terms.prepared
    design = prepared.design
    lines = [f"Made {counted(design.width - 1, 'term')}; scaler: {prepared.scaler}."]
    lines += family_in_words(design)
    if skipped := dataset.split.train_rows - sum(prepared.fold_rows):
        causes = ["too short a past"] if dataset.split.horizon else []
        causes += ["a missing number"] if design.complete else []
        lines.append(f"Skipped {counted(skipped, 'training row')} with {' or '.join(causes)}.")
    for title, names in _groups(prepared).items():
        lines.append(f"{title}: {listed(dict.fromkeys(names), 20)}")
    return lines + [f"Note: {note.text}" for note in prepared.notes]


def _groups(prepared: Prepared) -> dict[str, list[str]]:
    design = prepared.design
    groups, later = defaultdict(list), defaultdict(list)
    for feature in design.features:
        if isinstance(feature, Lag):
            groups["The past"].append(feature.name)
        elif isinstance(feature, Number):
            groups["Dates, as days" if feature.is_date else "Numbers"].append(feature.label)
            if feature.filled:
                rows = counted(feature.filled, "row")
                later["Filled with the training mean"].append(f"{feature.name} ({rows})")
        else:
            levels = counted(len(feature.levels) + feature.pooled, "level")
            groups["Categories"].append(f"{feature.name} ({levels})")
            if feature.pooled:
                rare = counted(feature.pooled, "rare level")
                later["Pooled as (other)"].append(f"{feature.name} ({rare})")
    for effect in design.effects:
        if not effect.is_plain:
            groups[effect.family].append("*".join(effect.features))
    for name, reason in prepared.left_out.items():
        groups[f"Left out ({reason})"].append(name)
    return groups | later


def column_notes(roles: Roles, profile: Profile, split: Split) -> list[Note]:
    target = split.target
    made = {*roles.lags, target.name} if split.horizon else set()  # a forecast's are no cells
    numbers = {name: found for name, found in profile.numbers.items() if name not in made}
    notes = _codes(replace(profile, numbers=numbers), target.meaning.missing)
    if counters := [column.name for column in roles.numbers if column.counts_rows]:
        remedy = f"If it is no real trend, set {drop_setting(roles.left_out, counters)}."
        notes.append(Note(f"{listed(counters)} counts the rows. {remedy}"))
    for name, example in roles.quantities.items():
        remedy = "To use it as a number, give all its cells one unit."
        text = f'{name} has values such as "{example}". {remedy}'
        notes.append(Note(text, without_cells=f"{name} has several units. {remedy}"))
    if roles.without_years:
        text = f"{listed(roles.without_years)} seems to hold days whose year is missing."
        notes.append(Note(f"{text} To use it as a date, write each year."))
    guessed = roles.guessed_categories
    gaps = {name: counts[""] for name, counts in profile.levels.items() if name in guessed}
    varying = {name: n for name, n in profile.numbers.items() if not n.is_constant}
    gaps |= {name: profile.rows - n.moments[None].count for name, n in varying.items()}
    if sparse := [name for name, count in gaps.items() if profile.rows / 2 < count < profile.rows]:
        remedy = drop_setting(roles.left_out, sparse)
        notes.append(Note(f"Most values of {listed(sparse)} are missing. Consider {remedy}."))
    for name, count in (+profile.without_cluster).items():
        remedy = "If they are unrelated, give each its own."
        text = f"{name} is missing in {counted(count, 'training row')}, which count as one cluster."
        notes.append(Note(f"{text} {remedy}"))
    return notes


def _codes(profile: Profile, missing: tuple[str, ...]) -> list[Note]:
    columns = defaultdict(list)
    for name, found in profile.numbers.items():
        for value in sorted(found.suspects):
            if _is_isolated(value, found):
                columns[value].append(name)
    notes = []
    for value, names in columns.items():
        code = as_code(value) or ""
        # `read.missing` holds for every column, so it must not be advised where it would wipe one.
        ranges = {name: found.range for name, found in profile.numbers.items() if name not in names}
        real = [name for name, (low, high) in ranges.items() if low <= value <= high]
        real += [name for name, counts in profile.levels.items() if counts[code]]
        remedy = f"set {setting('read.missing', [*missing, code])}"
        if real:
            remedy = f"empty those cells; it may be a real value of {listed(real, 4)}"
        far = f"lies far from the other values of {listed(names, 4)}"
        public = f"A value that may mean missing {far}; `normalise` prints it."
        notes.append(Note(f"{code} {far}. If it means missing, {remedy}.", public))
    return notes


def _is_isolated(value: float, found: NumberProfile) -> bool:
    spread, gap = found.high - found.low, max(found.low - value, value - found.high)
    if not spread > 0:
        return False
    is_lone_negative = value < 0 <= found.low and found.suspects[value] > 1
    return (is_lone_negative and (value < -1 or spread > 20)) or (gap > spread and value != -1)
