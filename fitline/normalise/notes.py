"""What an experienced analyst would notice about the columns."""

from collections import defaultdict

from fitline.effects.design import Encoding, Number, drop_setting
from fitline.names import listed, setting
from fitline.normalise.profile import NumberProfile, Profile, as_code
from fitline.normalise.roles import Roles


def column_notes(roles: Roles, profile: Profile, encoding: Encoding, rows: int) -> list[str]:
    notes = []
    codes = defaultdict(list)
    for name, found in profile.numbers.items():
        for value in sorted(found.suspects):
            if (code := as_code(value, name in roles.logged)) and _is_isolated(value, found):
                codes[code].append(name)
    for code, names in codes.items():
        notes.append(
            f"{code} lies far from the other values of {listed(names, 4)}. "
            f"If it means missing, set {setting('read.missing', [*encoding.missing, code])}."
        )
    if counters := [column.name for column in roles.numbers if column.counts_rows]:
        notes.append(
            f"{listed(counters)} counts the rows. If it is no real trend, "
            f"set {drop_setting(roles.left_out, counters)}."
        )
    for name, example in roles.quantities.items():
        notes.append(
            f'{name} has values such as "{example}". To use it as a number, remove the unit.'
        )
    missing = {name: counts[""] for name, counts in profile.levels.items()}
    missing |= {
        f.name: f.filled for f in encoding.features if isinstance(f, Number) and f.filled < rows
    }
    if sparse := [name for name, count in missing.items() if 2 * count > rows]:
        notes.append(
            f"Most values of {listed(sparse)} are missing. "
            f"Consider {drop_setting(roles.left_out, sparse)}."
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
