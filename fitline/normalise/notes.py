"""What an experienced analyst would notice about the columns."""

from collections import defaultdict

from fitline.model.notes import Note, drop_setting
from fitline.names import listed, setting
from fitline.normalise.profile import NumberProfile, Profile, as_code
from fitline.normalise.roles import Roles


def column_notes(roles: Roles, profile: Profile, missing: tuple[str, ...]) -> list[Note]:
    notes = _codes(profile, missing)
    if counters := [column.name for column in roles.numbers if column.counts_rows]:
        remedy = drop_setting(roles.left_out, counters)
        notes.append(
            Note(f"{listed(counters)} counts the rows. If it is no real trend, set {remedy}.")
        )
    for name, example in roles.quantities.items():
        remedy = "To use it as a number, give all its cells one unit."
        notes.append(
            Note(
                f'{name} has values such as "{example}". {remedy}',
                f"{name} has several units. {remedy}",
            )
        )
    gaps = {name: counts[""] for name, counts in profile.levels.items()}
    gaps |= {
        name: profile.rows - found.moments[None].count for name, found in profile.numbers.items()
    }
    if sparse := [name for name, count in gaps.items() if profile.rows / 2 < count < profile.rows]:
        remedy = drop_setting(roles.left_out, sparse)
        notes.append(Note(f"Most values of {listed(sparse)} are missing. Consider {remedy}."))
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
        real = [
            n
            for n, found in profile.numbers.items()
            if n not in names and found.range[0] <= value <= found.range[1]
        ]
        real += [name for name, counts in profile.levels.items() if counts[code]]
        remedy = f"set {setting('read.missing', [*missing, code])}"
        if real:
            remedy = f"empty those cells; it may be a real value of {listed(real, 4)}"
        far = f"lies far from the other values of {listed(names, 4)}"
        notes.append(
            Note(
                f"{code} {far}. If it means missing, {remedy}.",
                f"A value that may mean missing {far}; `normalise` prints it.",
            )
        )
    return notes


def _is_isolated(value: float, found: NumberProfile) -> bool:
    spread, gap = found.high - found.low, max(found.low - value, value - found.high)
    if not spread > 0:
        return False
    lone_negative = (
        value < 0 <= found.low and found.suspects[value] > 1 and (value < -1 or spread > 20)
    )
    return lone_negative or (gap > spread and value != -1)
