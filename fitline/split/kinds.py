"""The kinds of split. For a new one, add a class and name it in AnyKind."""

import zlib
from collections.abc import Sequence
from typing import ClassVar, Self, get_args

import numpy as np
from msgspec import Struct, structs

from fitline.algebra.hashing import scrambled
from fitline.errors import FitlineError
from fitline.split.cuts import Scan, around, between_groups
from fitline.split.keys import FOLDS, GROUP_BITS, labels, sortable
from fitline.table.cells.levels import distinct_keys, level_ids
from fitline.table.cells.values import values_of
from fitline.table.part import Part
from fitline.table.summary import Column

TRAINING_BLOCKS, TEST_BLOCKS = 16, 8
Arrangement = tuple[list[int], int]  # the folds to fit on, and the one to predict


class Kind(Struct, frozen=True, tag=str.lower, tag_field="kind"):
    """Gives each row a key. A row's label, its fold or TEST, is the number of cuts it reaches."""

    unit: ClassVar[str] = "row"  # what counts as one piece of evidence
    has_units: ClassVar[bool] = False  # of several rows
    is_ordered: ClassVar[bool] = False  # the test rows lie after the training rows

    seed: int
    by: Column | None
    cuts: list[int] = []

    def keys(self, positions: np.ndarray, part: Part | None) -> np.ndarray:
        """There is a part if there is a column to split by."""
        raise NotImplementedError

    def describe(self) -> str:
        raise NotImplementedError

    def check(self) -> None:
        """Raises if `by` doesn't suit it."""

    def cut(self, scan: Scan, rows: int, train_rows: int) -> tuple[Self, int]:
        """This kind with its cuts, and the training rows that they really give."""
        ranks = [rank for rank in _shares(0, train_rows, FOLDS) if rank < rows]
        cuts = [below for below, _ in around(scan, ranks)]
        trained = cuts[-1].below if train_rows < rows else rows
        return structs.replace(self, cuts=[cut.key for cut in cuts]), trained

    def units(self, keys: np.ndarray, part: Part) -> np.ndarray:
        """A number for each row, shared by rows that may be correlated."""
        return keys

    def moments(self, positions: np.ndarray, part: Part | None) -> np.ndarray:
        """Where each row lies in time, for a plot."""
        return positions + 1.0

    def trials(self, fold_rows: Sequence[int]) -> list[Arrangement]:
        """How to cross-validate. There are none with too few rows or groups."""
        folds = range(len(fold_rows) if all(fold_rows) else 0)
        return [([other for other in folds if other != fold], fold) for fold in folds]

    @property
    def no_feature(self) -> Column | None:
        """A column whose test values training never sees."""
        return None

    def unseen(self, keys: np.ndarray, is_new: np.ndarray) -> np.ndarray:
        """Which rows a model of this split knows nothing of, after some have been appended."""
        return is_new | (labels(keys, self.cuts) == FOLDS)


class Random(Kind, frozen=True):
    def check(self) -> None:
        if self.by:
            raise FitlineError(
                "`split_by` needs `split: group` or `split: ordered`. Set one, or `split_by: null`."
            )

    def keys(self, positions: np.ndarray, part: Part | None) -> np.ndarray:
        # NumPy keeps this stream stable across versions, and a row's key depends on its position
        # alone: rows that are appended only nudge the cuts.
        return np.random.PCG64(self.seed).advance(int(positions[0])).random_raw(len(positions))

    def describe(self) -> str:
        return f"at random (seed {self.seed})"


class Group(Kind, frozen=True):
    unit: ClassVar[str] = "group"
    has_units: ClassVar[bool] = True

    def check(self) -> None:
        if not self.by:
            raise FitlineError(
                "`split: group` needs `split_by`: the column that names each row's group."
            )

    def keys(self, positions: np.ndarray, part: Part | None) -> np.ndarray:
        assert self.by and part
        names, places = distinct_keys(part.cells(self.by.name), self.by.as_levels)
        hashes = np.array([zlib.crc32(name.encode()) for name in names.to_list()], np.uint64)
        keys = scrambled(hashes ^ np.random.PCG64(self.seed).random_raw(1)) >> 64 - GROUP_BITS
        return keys[places]

    def cut(self, scan: Scan, rows: int, train_rows: int) -> tuple[Self, int]:
        cuts, train_rows = between_groups(scan, train_rows)
        return structs.replace(self, cuts=cuts), train_rows

    def units(self, keys: np.ndarray, part: Part) -> np.ndarray:
        assert self.by
        return level_ids(part.cells(self.by.name), self.by.as_levels)

    @property
    def no_feature(self) -> Column | None:
        return self.by

    def unseen(self, keys: np.ndarray, is_new: np.ndarray) -> np.ndarray:
        return labels(keys, self.cuts) == FOLDS  # a new row may be of a group that it trained on

    def describe(self) -> str:
        return f"by groups of {self.by and self.by.name} (seed {self.seed})"


class Ordered(Kind, frozen=True):
    unit: ClassVar[str] = "block"
    has_units: ClassVar[bool] = True
    is_ordered: ClassVar[bool] = True

    blocks: list[int] = []  # finer cuts, of the training rows and then of the test rows

    def check(self) -> None:
        if self.by:
            self.by.check()
        if self.by and not self.by.is_numeric:
            raise FitlineError(
                f'split_by: "{self.by.name}" holds neither numbers nor dates, so it gives no order.'
            )

    def keys(self, positions: np.ndarray, part: Part | None) -> np.ndarray:
        return sortable(self.moments(positions, part))

    def moments(self, positions: np.ndarray, part: Part | None) -> np.ndarray:
        if not self.by or not part:
            return positions + 1.0
        values = values_of(part, self.by.name, self.by.meaning)
        if np.isnan(values).any():
            raise FitlineError(
                f'{part.where(int(np.isnan(values).argmax()))}: column "{self.by.name}" has no '
                "value, so `split: ordered` cannot place the row."
            )
        return values

    def cut(self, scan: Scan, rows: int, train_rows: int) -> tuple[Self, int]:
        """Equal values stay on one side of every cut: the nearer, unless that leaves one empty."""
        folds = [rank for rank in _shares(0, train_rows, FOLDS) if rank < rows]
        blocks = _shares(0, train_rows, TRAINING_BLOCKS) + _shares(train_rows, rows, TEST_BLOCKS)
        ranks = sorted(rank for rank in {*folds, *blocks} if rank < rows)
        nearest = {
            rank: min(sides, key=lambda cut: (cut.below in (0, rows), abs(cut.below - rank)))
            for rank, sides in zip(ranks, around(scan, ranks), strict=True)
        }
        trained = nearest[train_rows].below if train_rows < rows else rows
        if train_rows < rows and trained in (0, rows):
            raise FitlineError("split_by: all rows have one value, so none comes later.")
        cuts = [nearest[rank].key for rank in folds]
        finer = sorted({nearest[rank].key for rank in blocks if rank < rows})
        return structs.replace(self, cuts=cuts, blocks=finer), trained

    def units(self, keys: np.ndarray, part: Part) -> np.ndarray:
        return labels(keys, self.blocks).astype(np.uint64)

    def trials(self, fold_rows: Sequence[int]) -> list[Arrangement]:
        """Each fold is predicted from earlier ones alone."""
        filled = [fold for fold, rows in enumerate(fold_rows) if rows and sum(fold_rows) >= FOLDS]
        return [(filled[:place], fold) for place, fold in enumerate(filled) if place]

    def describe(self) -> str:
        return f"in order of {self.by.name if self.by else 'the file'}"


def _shares(start: int, stop: int, count: int) -> list[int]:
    """Where each of `count` equal runs ends."""
    return [start + (stop - start) * share // count for share in range(1, count + 1)]


AnyKind = Random | Group | Ordered
KINDS: dict[str, type[AnyKind]] = {kind.__name__.lower(): kind for kind in get_args(AnyKind)}
