"""A note on what `normalise` merges or leaves out on a guess, with the param that undoes it."""

from fitline.names import counted, listed, setting
from fitline.normalise.categories import RARE, Counted
from fitline.normalise.params import NormaliseParams
from fitline.normalise.profile import Profile
from fitline.normalise.roles import COUNTER, IDENTIFIER, Roles
from fitline.notes import Note
from fitline.split.dataset import Dataset


def level_notes(categories: list[Counted], categorical: list[str]) -> list[Note]:
    def remedy(names: list[str]) -> str:
        return f"To keep them apart, set {setting('categorical', [*categorical, *names])}."

    notes = []
    if merged := [category for category in categories if category.merged]:
        names = [category.name for category in merged]
        example = " and ".join(f'"{spelling}"' for spelling in merged[0].merged[0][:2])
        text = f"Levels of {listed(names)} that differ only in case or spacing count as one"
        public = f"{text}. {remedy(names)}"
        notes.append(Note(f"{text}, such as {example}. {remedy(names)}", public))
    if names := [category.name for category in categories if category.pooled]:
        text = f"Levels of {listed(names)} with under {counted(RARE, 'row')} are pooled as (other)."
        if any(own.baseline not in (None, *own.counts) for own in categories):
            text += " So is a level that `baseline` names, which makes (other) the baseline."
        notes.append(Note(f"{text} {remedy(names)}"))
    return notes


def gap_notes(roles: Roles, profile: Profile, params: NormaliseParams) -> list[Note]:
    """Notes on numbers whose gaps may carry meaning, which filling them would hide."""

    def remedy(names: list[str]) -> str:
        return f"set {setting('categorical', [*params.categorical, *names])}."

    notes, without_gaps = [], profile.constants
    constants = [own.name for own in roles.numbers if profile.numbers[own.name].is_constant]
    constants = [name for name in constants if name not in without_gaps]
    if constants and params.terms != "auto":  # the search tries a term for the gaps
        text = f"Every filled cell of {listed(constants)} is the same, so it is a constant."
        notes.append(Note(f"{text} To tell its gaps from the rest, {remedy(constants)}"))
    if names := [c.name for c in roles.numbers if c.has_none and c.name not in constants]:
        text = f"The word none or nil in {listed(names)} is read as a missing number."
        notes.append(Note(f"{text} If it means 0, write that, or {remedy(names)}"))
    return notes


def role_notes(roles: Roles, dataset: Dataset, params: NormaliseParams) -> list[Note]:
    table, target, notes = dataset.table.summary, dataset.split.target, []
    guessed = [c for c in table.columns if roles.left_out.get(c.name) in (IDENTIFIER, COUNTER)]
    if names := [column.name for column in guessed if column.counts_rows]:
        remedy = f"For a real trend, set {setting('curves', [*params.curves, *names])}."
        notes.append(Note(f"Left out {listed(names)}, as it seems to number the rows. {remedy}"))
    if names := [column.name for column in guessed if not column.counts_rows]:
        remedy = f"To use the levels, set {setting('categorical', [*params.categorical, *names])}."
        if any(column.is_quantity for column in guessed if column.name in names):
            remedy += " To use a number, name it in `curves` or `log`."
        notes.append(Note(f"Left out {listed(names)}, as it seems to identify rows. {remedy}"))
    if names := [c.name for c in [*roles.numbers, target] if c.meaning.dash_is_zero]:
        missing = [*target.meaning.missing, "-"]
        remedy = f"If it means missing, set {setting('read.missing', missing)}."
        notes.append(Note(f"A dash in {listed(names)} is read as an accountant's 0. {remedy}"))
    return notes
