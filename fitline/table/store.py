"""Where a table's parts are kept: in a folder, in memory, or where a Parquet file has them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from fitline.table.parquet import read_slice
from fitline.table.part import Part
from fitline.table.part_files import is_array, read_part, write_part
from fitline.table.summary import StoredPart, Summary


class Store(Protocol):
    def write(self, part: Part, name: str) -> StoredPart: ...

    def read(self, stored: StoredPart, columns: Sequence[str]) -> Part: ...

    def shared(self, sources: Sequence[str]) -> list[Path]:
        """What a cluster's workers must see. With nothing, the passes stay on this machine."""


@dataclass(frozen=True)
class Table:
    summary: Summary
    store: Store


@dataclass(frozen=True)
class Folder:
    path: Path
    base: Path  # where the relative paths of Parquet files start

    def write(self, part: Part, name: str) -> StoredPart:
        return write_part(part, self.path / f"{name}.arrow")

    def read(self, stored: StoredPart, columns: Sequence[str]) -> Part:
        if stored.name is None:
            return read_slice(stored, columns, self.base)
        return read_part(stored, columns, self.path / stored.name)

    def shared(self, sources: Sequence[str]) -> list[Path]:
        return [self.path, *(self.base / source for source in sources)]


@dataclass(frozen=True)
class Memory:
    parts: dict[str, Part] = field(default_factory=dict)

    def write(self, part: Part, name: str) -> StoredPart:
        """As on disk, finite numbers become arrays, so that no pass has to check them again."""
        arrays = {n: cells.to_numpy() for n, cells in part.columns.items() if is_array(n, cells)}
        others = {n: cells for n, cells in part.columns.items() if n not in arrays}
        self.parts[name] = replace(part, columns=others, arrays=arrays)
        return StoredPart(part.origin, part.rows, name)

    def read(self, stored: StoredPart, columns: Sequence[str]) -> Part:
        return self.parts[stored.name] if stored.name else read_slice(stored, columns, Path())

    def shared(self, sources: Sequence[str]) -> list[Path]:
        return []
