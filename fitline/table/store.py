"""Where a table's parts are kept: in a folder, in memory, or where a Parquet file has them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

from fitline.table.parquet import read_slice
from fitline.table.part import Part
from fitline.table.part_files import read_part, write_part
from fitline.table.summary import StoredPart, Summary


class Store(Protocol):
    def write(self, part: Part, name: str) -> StoredPart: ...

    def read(self, stored: StoredPart, columns: Sequence[str]) -> Part: ...

    def shared(self, sources: Sequence[str]) -> list[Path]:
        """What a cluster's workers must see. With nothing, the passes stay on this machine."""

    def remembered[Result](self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """The result of `compute`. A table that is in memory anyway keeps it under `key`."""
        return compute()


@dataclass(frozen=True)
class Table:
    summary: Summary
    store: Store


@dataclass(frozen=True)
class Folder(Store):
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
class Memory(Store):
    parts: dict[str, Part] = field(default_factory=dict)
    results: dict[Hashable, Any] = field(default_factory=dict)

    def write(self, part: Part, name: str) -> StoredPart:
        others = {n: cells for n, cells in part.columns.items() if n not in part.arrays}
        self.parts[name] = replace(part, columns=others)
        return StoredPart(part.origin, part.rows, name)

    def read(self, stored: StoredPart, columns: Sequence[str]) -> Part:
        return self.parts[stored.name] if stored.name else read_slice(stored, columns, Path())

    def shared(self, sources: Sequence[str]) -> list[Path]:
        return []

    def remembered[Result](self, key: Hashable, compute: Callable[[], Result]) -> Result:
        if key not in self.results:
            self.results[key] = compute()
        return self.results[key]
