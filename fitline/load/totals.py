"""Rows of totals and subtotals, which are outliers that would decide the fit.

A total may sum rows of other parts. So each part lists its suspects, with the running sums up to
them, and the differences between those sums then show which suspects add up. One row may do so by
chance, so the rows that share a mark, such as a label, are totals only if most of them add up.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial

import numpy as np
import polars as pl

from fitline.table.part import Part

FOOT_ROWS = 4  # a total may be followed by an average and a source
FEWEST_SUMMED = 5  # rows
FEWEST_PARTS = 3.5  # in a sum with no mark: a series that doubles adds up too, and has 3
MOST_SUSPECTS = 4_000_000  # times their columns, so that memory stays flat
SAMPLED = 1_000  # rows of a common mark: if none of them adds up, the rest aren't tried
ROUNDS = 3  # down, up and down again, for a grand total below subtotals that head their rows
MOST_GROUPINGS = 3  # in a block of totals, such as by shop, by region and in all
ROWS_PER_TOTAL = 2  # a block sums more than this many rows for each of its own
FEWEST_STEPS = 10_000  # in one of a block's sums, such as cents, to rule out chance
ROUNDED, NEARLY_EXACT, EXACT = 1e-3, 1e-5, 1e-6
KEPT_DIGITS = 12  # of a column's largest value, when its values are made whole
SOME_DIGITS, MANY_DIGITS = 1.5, 3.5  # that must agree, as small whole numbers often do by chance
_BLANKS = ["", "NULL", "null", "\\N"]  # as databases write them; None or NA may be a real level
_TOTAL = r"(sub-?)?(totaa?l[set]?|summ?[ae]?|gesamt|ergebnis|(over)?all|итого)|[合总総小][计計]"
_LABEL = rf"(?i)^[\W\d]*((grand |sub )?({_TOTAL})|\w+summe|gesamt\w+)[\W\d]*$"
_WITH_A_NAME = rf"(?i)^\s*({_TOTAL})\s|\s({_TOTAL}):?\s*$"  # East Total, but also Total Fuels
_FOOTER = r"(?i)^\W*(average|avg|mean|median|min(imum)?|max(imum)?|count|std|source|notes?)\b"
_PLACES = [(name, "i8") for name in ("file", "part", "row")]
_FLAGS = [(name, "?") for name in ("starts_a_file", "is_outermost", "is_footer", "has_a_name")]


@np.errstate(over="ignore", invalid="ignore")
def suspects(part: Part, numbers: Mapping[str, np.ndarray]) -> np.ndarray:
    """The rows that may be totals, and then the part's end. `numbers` has the numeric columns."""
    starts = np.searchsorted(part.lines(), part.origin.starts).clip(max=part.rows)
    feet = (np.append(starts[1:], part.rows)[:, None] - np.arange(1, FOOT_ROWS + 1)).clip(0).ravel()
    marks, has_a_name, is_footer = _marks(part, numbers, feet)
    rows = np.unique(np.concatenate([starts, feet, np.flatnonzero(marks), [part.rows]]))
    shape = 2, 1 + len(part.names)  # the sums and the sums of squares, of a 1 and of each column
    sums = [("own", "f8", shape), ("above", "f8", shape)]
    records = np.zeros(len(rows), [*_PLACES, ("mark", "u8"), *_FLAGS, *sums])
    records["row"], records["mark"] = rows, marks[rows]
    records["has_a_name"], records["is_footer"] = has_a_name[rows], is_footer[rows]
    records["starts_a_file"] = np.isin(rows, starts)
    records["is_outermost"] = records["starts_a_file"] | np.isin(rows, feet)
    records["own"][:, :, 0], records["above"][:, :, 0] = 1, rows[:, None]
    for column, name in enumerate(part.names, 1):
        if name in numbers and part.rows:
            values = numbers[name]
            if name not in part.arrays:
                values = np.where(np.isfinite(values), values, 0)
            for power, powers in enumerate([values, values * values]):
                records["own"][:-1, power, column] = powers[rows[:-1]]
                records["above"][1:, power, column] = np.add.reduceat(powers, rows[:-1]).cumsum()
    return records


def _marks(part: Part, numbers: Mapping[str, np.ndarray], feet: np.ndarray) -> list[np.ndarray]:
    """Each row's mark, or 0: a number for its label or its last blank key, and for their column."""
    blanks, labels = np.zeros((2, part.rows + 1), np.uint64)
    has_a_name, is_footer = np.zeros((2, part.rows + 1), bool)
    for column, name in enumerate(part.names, 1):
        if name in part.arrays:
            continue
        cells = part.cells(name)
        if cells.dtype == pl.String:
            cells = cells.str.strip_chars()
            cells = cells.set(cells.is_in(_BLANKS), None)
        if (name not in numbers or column == 1) and 0 < 2 * cells.null_count() < part.rows:
            blanks[cells.is_null().arg_true()] = column
        if cells.dtype == pl.String and part.rows:
            rows = cells.str.contains(f"{_LABEL}|{_WITH_A_NAME}").arg_true()
            words = cells.gather(rows).str.to_lowercase().str.extract(f"{_LABEL}|{_WITH_A_NAME}", 0)
            labels[rows] = words.str.replace_all(r"[0-9:]", "").hash(column).to_numpy()
            has_a_name[rows] = ~cells.gather(rows).str.contains(_LABEL)
            is_footer[feet] |= cells.gather(feet).str.contains(_FOOTER).fill_null(False).to_numpy()
    return [np.where(labels, labels, blanks), has_a_name, is_footer]


class Totals:
    """Gathers the suspects of a table, part by part."""

    def __init__(self) -> None:
        self._kept: list[np.ndarray] = []
        self._size, self._sums, self._last_file = 0, np.zeros(1), ""

    def add(self, found: np.ndarray, files: list[str]) -> None:
        found["starts_a_file"][0] &= files[0] != self._last_file
        found["part"], self._last_file = len(self._kept), files[-1]
        found["above"] += self._sums
        self._sums = found["above"][-1].copy()
        self._kept.append(found[:-1][found["is_outermost"][:-1] | (self._size < MOST_SUSPECTS)])
        self._size += self._kept[-1]["own"].size

    @np.errstate(all="ignore")
    def found(self) -> dict[int, list[int]]:
        """By part, the rows that sum those above or below them, and the footers after such rows."""
        records = np.concatenate(self._kept)
        records["file"] = records["starts_a_file"].cumsum()
        rows, footers = defaultdict(list), records[records["is_footer"]]
        for _ in range(ROUNDS):
            # With the innermost totals taken out, those of the next level add up.
            while (is_total := _innermost(records)).any():
                for part, row in records[is_total][["part", "row"]].tolist():
                    rows[part].append(row)
                taken_out = records["own"] * is_total[:, None, None]
                records["above"] -= taken_out.cumsum(axis=0) - taken_out
                records["own"][is_total], records["mark"][is_total] = 0, 0
            records = records[::-1]  # upside down, for totals that head their rows
            records["file"], records["above"] = -records["file"], -records["above"] - records["own"]
        for part, row in footers[["part", "row"]].tolist():
            if row - 1 in rows.get(part, []):
                rows[part].append(row)
        return {part: sorted(set(own)) for part, own in rows.items()}


def _innermost(records: np.ndarray) -> np.ndarray:
    """Which suspects sum the rows above them, with no other total between."""
    # The running sums are restarted, in place, at the top of each file.
    records["above"] -= records["above"][np.searchsorted(records["file"], records["file"])]
    is_total, with_marks = np.zeros(len(records), bool), np.flatnonzero(records["mark"])
    for mark in np.unique(records["mark"][with_marks]):
        own = np.flatnonzero(records["mark"] == mark)
        summed = partial(_rows_of_marked, records, own, with_marks)
        if len(own) > SAMPLED and not summed(np.random.default_rng(0).choice(own, SAMPLED)).any():
            continue
        counts = summed(own)
        proofs = counts[counts > 1]  # a copy of one row proves nothing
        needed = 2 if records["has_a_name"][own].any() else 1
        is_proven = len(proofs) >= needed and proofs.sum() >= FEWEST_SUMMED
        if is_proven and 2 * np.count_nonzero(counts) > len(own):
            is_total[own] = counts > 0
            return is_total
    own = np.flatnonzero(records["is_outermost"])
    is_total[own] = _rows_summed(records[own], starts=0, is_marked=False) >= FEWEST_SUMMED
    return is_total if is_total.any() else _in_blocks(records)


def _in_blocks(records: np.ndarray) -> np.ndarray:
    """Which suspects are in a run of marked rows, at a file's edge, that sums the rows above."""
    own, runs = _runs_at_edges(records)
    _, firsts, sizes = np.unique(runs, return_index=True, return_counts=True)
    values, data = records["own"][own, 0, 1:], records["above"][own[firsts], 0]
    data_rows, data_sums, block_sums = data[:, 0], data[:, 1:], np.add.reduceat(values, firsts)
    groupings = (block_sums / data_sums).round().clip(1, MOST_GROUPINGS)  # each sums every row once
    agrees = np.abs(block_sums / (groupings * data_sums) - 1) < NEARLY_EXACT
    whole = _made_whole(values)
    steps = np.abs(np.add.reduceat(whole, firsts)) / np.gcd.reduceat(whole, firsts) / groupings
    is_proven = np.any(agrees & (steps >= FEWEST_STEPS), axis=1)
    most_agree = 2 * agrees.sum(axis=1) >= np.count_nonzero(block_sums, axis=1)
    is_small = (sizes > 1) & (data_rows > ROWS_PER_TOTAL * sizes)
    totals = own[np.repeat(is_proven & most_agree & is_small, sizes)]
    return np.isin(np.arange(len(records)), totals)


def _runs_at_edges(records: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The suspects in runs of marked rows that have an outermost one, and each one's run."""
    is_marked = records["mark"] > 0
    is_adjacent = (np.diff(records["above"][:, 0, 0]) == 1) & (np.diff(records["file"]) == 0)
    runs = np.append(0, ~(is_adjacent & is_marked[1:] & is_marked[:-1])).cumsum()
    own = np.flatnonzero(np.isin(runs, runs[is_marked & records["is_outermost"]]))
    return own, runs[own]


def _rows_of_marked(
    records: np.ndarray, same_mark: np.ndarray, any_mark: np.ndarray, tried: np.ndarray
) -> np.ndarray:
    """How many rows each of the `tried` suspects sums."""
    summed = partial(_rows_since, records, tried)
    # A sum starts after the last row with this mark or with any, or spans a real row with it.
    counts = np.max([summed(same_mark, back=1), summed(any_mark, back=1)], axis=0)
    spanning = summed(same_mark, back=2)
    return np.where((counts == 0) & (spanning > 2), spanning, counts)


def _rows_since(records: np.ndarray, own: np.ndarray, among: np.ndarray, back: int) -> np.ndarray:
    """How many rows each of `own` sums, from the record `back` places before it in `among`."""
    at = np.searchsorted(among, own) - back
    last = records[among[at.clip(0)]]
    follows = (at >= 0) & (last["file"] == records["file"][own])
    starts = np.where(follows[:, None, None], last["above"] + last["own"], 0)
    return _rows_summed(records[own], starts, is_marked=True)


def _rows_summed(records: np.ndarray, starts: np.ndarray | int, is_marked: bool) -> np.ndarray:
    """How many rows each suspect sums, or 0. A mark, agreement and digits: it takes two signs."""
    between, values = records["above"] - starts, records["own"][:, 0, 1:]
    count, sums = between[:, 0, 0], between[:, 0, 1:]
    parts = sums**2 / between[:, 1, 1:]  # Kish's effective number of the values that are summed
    # A sum that is no larger than its parts may be one value among zeros, or sales and refunds.
    is_informative = (parts > 1 + ROUNDED) | (count == 1)[:, None]
    digits = np.where(values % 1 > 0, 2, np.log10(np.abs(values).clip(1)))
    if not is_marked:  # ten equal sales may well be followed by a sale of ten
        whole, is_varied = _made_whole(values), parts < (1 - EXACT) * count[:, None]
        steps = np.abs(whole) / np.gcd.accumulate(whole)
        digits = np.where(is_varied & (parts > FEWEST_PARTS), np.log10(np.fmax(steps, 1)), 0)
    error = np.where(is_informative, np.abs(sums / values - 1), np.inf)
    most_agree = 2 * np.sum(error < ROUNDED, axis=1) >= np.count_nonzero(values, axis=1)
    has_many_digits = np.sum(digits, axis=1, where=error < EXACT) >= MANY_DIGITS
    has_two_signs = most_agree | has_many_digits if is_marked else most_agree & has_many_digits
    return count * has_two_signs * (np.sum(digits, axis=1, where=error < ROUNDED) >= SOME_DIGITS)


def _made_whole(values: np.ndarray) -> np.ndarray:
    """The values as integers, whose gcd is the step in which a sum's digits are counted."""
    unit = 10 ** (np.log10(np.abs(values).max(axis=0, initial=1e-30)).round() - KEPT_DIGITS)
    return (values / unit).round().astype(np.int64)
