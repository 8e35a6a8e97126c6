"""Rows of totals and subtotals, which are outliers that would decide the fit.

A total may sum rows of other parts. So each part lists its suspects, with the running sum of each
column up to them, and the differences between those sums then show which suspects add up.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import polars as pl

from fitline.table.part import Part

FOOT_ROWS = 4  # a total may be followed by an average and a source
MOST_CELLS = 4_000_000  # of the suspects, so that memory stays flat
_TOTAL = (
    r"(?i)\b(sub)?(totals?|totale|totaal|sum|summa|gesamt|all|overall|итого)\b"
    r"|(summe|ergebnis)\b|合计|总计|小计"
)
_FOOTER = r"(?i)^\W*(average|avg|mean|median|min(imum)?|max(imum)?|count|std|source|notes?)\b"
_NEIGHBOURS = np.array([0, 1, 3, 4])  # of a row, whose own place among the padded values is 2
_ROUNDED, _EXACT = 1e-3, 1e-6

# Why a row is listed. A file's edge is no suspect, but the place where a sum may start.
EDGE, LABELLED, BLANK, OUTERMOST, FOOTER = range(5)


def _record(columns: int) -> np.dtype:
    return np.dtype(
        [
            ("row", "i8"),
            ("why", "i1"),
            ("values", "f8", columns),  # 0 where there is none
            ("before", "f8", columns),  # the sum of all rows above
            ("stands_out", "?", columns),  # larger than the two rows above or below
        ]
    )


@dataclass(frozen=True)
class Suspects:
    """Those of one part."""

    records: np.ndarray
    rows: int
    sums: np.ndarray


def suspects(part: Part, numbers: Mapping[str, np.ndarray]) -> Suspects:
    """`numbers` holds the values of the numeric columns."""
    starts = np.zeros(1, int)
    if part.origin.starts[1:]:
        starts = np.searchsorted(part.lines(), part.origin.starts)
    why = _reasons(part, numbers, starts)
    rows = np.flatnonzero(why)
    records: np.ndarray = np.zeros(len(rows), _record(len(part.names)))
    edges: np.ndarray = np.zeros(len(starts), records.dtype)
    records["row"], records["why"], edges["row"] = rows, why[rows], starts
    records = np.concatenate([edges, records])
    records = records[np.argsort(records["row"], kind="stable")]
    rows, sums = records["row"].astype(int), np.zeros(len(part.names))
    cuts, places = np.unique(rows, return_inverse=True)
    for index, name in enumerate(part.names):
        if name in numbers and part.rows:
            values = _padded(numbers[name])
            running = np.append(0, np.add.reduceat(values[2:], cuts).cumsum())
            own, size = values[rows + 2], np.abs(values[rows[:, None] + _NEIGHBOURS])
            neighbours = np.minimum(size[:, :2].max(axis=1), size[:, 2:].max(axis=1))
            records["values"][:, index], records["before"][:, index] = own, running[places]
            records["stands_out"][:, index] = np.abs(own) > neighbours
            sums[index] = running[-1]
    filled, large = (records["values"] != 0).sum(axis=1), records["stands_out"].sum(axis=1)
    share_needed = np.select([records["why"] == BLANK, records["why"] == OUTERMOST], [0.5, 1])
    is_weak = large < share_needed * filled
    return Suspects(records[~is_weak], part.rows, sums)


def _padded(values: np.ndarray) -> np.ndarray:
    padded = np.concatenate([np.zeros(2), values, np.zeros(3)])
    return padded if np.isfinite(padded.sum()) else np.nan_to_num(padded, posinf=0, neginf=0)


def _reasons(part: Part, numbers: Mapping[str, np.ndarray], starts: np.ndarray) -> np.ndarray:
    why = np.zeros(part.rows, np.int8)
    if not part.rows:
        return why
    feet = np.append(starts[1:], part.rows)[:, None] - np.arange(1, FOOT_ROWS + 1)
    feet = feet.clip(0).ravel()
    why[feet] = why[starts.clip(max=part.rows - 1)] = OUTERMOST
    labelled, footers = np.zeros((2, part.rows), bool)
    for index, name in enumerate(part.names):
        cells = part.cells(name)
        is_key = name not in numbers or index == 0
        if is_key and 0 < 2 * cells.null_count() < part.rows:
            why[cells.is_null().to_numpy()] = BLANK
        if cells.dtype == pl.String:
            labelled |= cells.str.contains(_TOTAL).fill_null(False).to_numpy()
            footers[feet] |= cells.gather(feet).str.contains(_FOOTER).fill_null(False).to_numpy()
    why[footers], why[labelled] = FOOTER, LABELLED
    return why


@dataclass
class Totals:
    """Gathers the suspects of a table, part by part."""

    kept: list[np.ndarray] = field(default_factory=list)
    cells: int = 0
    rows: int = 0
    sums: np.ndarray | float = 0.0

    def add(self, found: Suspects, continues_a_file: bool) -> None:
        records = found.records[int(continues_a_file) :].copy()
        for why, room in ((BLANK, MOST_CELLS / 2), (LABELLED, MOST_CELLS)):
            if self.cells > room:
                records = records[records["why"] != why]
        records["row"] += self.rows
        records["before"] += self.sums
        self.kept.append(records)
        self.cells += records["values"].size
        self.rows, self.sums = self.rows + found.rows, self.sums + found.sums

    def found(self) -> np.ndarray:
        """The rows that sum those above or below them, and the footers that follow such a row."""
        end = np.zeros(1, self.kept[0].dtype)
        end["row"], end["before"] = self.rows, self.sums
        records = np.concatenate([*self.kept, end])
        is_total = _sum_rows_above(records)
        if not is_total.any():
            is_total = _sum_rows_above(_upside_down(records))[::-1]
        rows = set(records["row"][is_total].tolist())
        for row in records["row"][records["why"] == FOOTER].tolist():
            if row - 1 in rows:
                rows.add(row)
        return np.array(sorted(rows), int)


def _upside_down(records: np.ndarray) -> np.ndarray:
    turned = records[::-1].copy()
    is_row = turned["why"] != EDGE
    turned["row"] = -turned["row"] - is_row
    turned["before"] = -turned["before"] - turned["values"] * is_row[:, None]
    return turned


def _sum_rows_above(records: np.ndarray) -> np.ndarray:
    """A sum starts at the top of the table or of its file, or after an earlier total."""
    is_total = np.zeros(len(records), bool)
    edges = np.flatnonzero(records["why"] == EDGE)
    skipped = np.zeros(1 + records["values"].shape[1])  # the count and the sums of the totals
    running = np.column_stack([records["row"], records["before"]])
    for edge, end in pairwise(edges):
        starts = [running[0], running[edge] - skipped]
        at, window = edge + 1, 16
        while at < end:
            some = slice(at, min(at + window, end))
            starts = starts[:4] + starts[4:][-60:]
            fits = _adds_up(records[some], running[some, None] - skipped - np.array(starts))
            if not fits.any():
                at, window = some.stop, min(2 * window, 1024)
                continue
            row, start = np.argwhere(fits)[0]
            at, window = at + row + 1, 16
            is_total[at - 1] = True
            starts = [*starts[: max(start, 1) + 1], running[at - 1] - skipped]
            skipped = skipped + np.append(1, records["values"][at - 1])
    return is_total


def _adds_up(records: np.ndarray, above: np.ndarray) -> np.ndarray:
    """Judges each suspect at each start. A row that is less marked as a total needs more proof."""
    count, sums = above[..., 0], above[..., 1:]
    values, stands_out = records["values"][:, None], records["stands_out"][:, None]
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        error = np.abs(sums / values - 1)
    filled, is_near = np.count_nonzero(values, axis=2), error < _ROUNDED
    # Small whole numbers often add up by accident. These are the odds against it, as digits.
    digits = np.where(values % 1 > 0, 2, np.log10(np.abs(values).clip(1)))
    near_digits = np.sum(digits * is_near, axis=2)
    clear_digits = np.sum(digits * ((error < _EXACT) & stands_out), axis=2)
    mostly = 2 * is_near.sum(axis=2) >= filled
    wholly = np.sum(error < _EXACT, axis=2) == filled
    why = records["why"][:, None]
    return np.select(
        [(why == LABELLED) & (count == 1), why == LABELLED, why == BLANK, why == OUTERMOST],
        [
            wholly & (filled > 1) & (near_digits >= 2.5),
            (count > 1) & ((mostly & (near_digits >= 1.5)) | (clear_digits >= 3.5)),
            (count > 1) & mostly & ((clear_digits >= 2) | (near_digits >= 3.5)),
            (count >= 5) & wholly & (filled > 0) & (stands_out.sum(axis=2) == filled),
        ],
        False,
    )
