"""The columns that the params name."""

from dataclasses import dataclass
from functools import cached_property

from fitline.effects.calendar import PERIODS
from fitline.errors import FitlineError
from fitline.names import matches
from fitline.normalise.params import NormaliseParams, baseline_readings
from fitline.table.summary import Summary


@dataclass(frozen=True)
class Named:
    """Each field has the table's own names for those in one param."""

    columns: list[str]
    drop: set[str]
    categorical: set[str]
    log: set[str]
    curves: set[str]
    calendar: set[str]
    in_terms: set[str]  # by `pairs` or `baseline`, whose mistakes are found later

    @cached_property
    def features(self) -> set[str]:
        """Those that any param asks for as a feature."""
        by_others = self.categorical | self.log | self.curves | self.calendar | self.in_terms
        return by_others.union(self.columns)


def named_by(params: NormaliseParams, table: Summary, target: str) -> Named:
    def found(param: str) -> list[str]:
        return [table.column(name, param).name for name in getattr(params, param)]

    for param in ("columns", "drop", "categorical"):
        if target in found(param):
            raise FitlineError(
                f'{param}: "{target}" is the target. Take it off the list, or set another `target`.'
            )
    return Named(
        columns=found("columns"),
        drop=set(found("drop")),
        categorical=set(found("categorical")),
        log=set(found("log")),
        curves=set(found("curves")),
        calendar=set(found("calendar")),
        in_terms=_in_terms(params, table),
    )


def _in_terms(params: NormaliseParams, table: Summary) -> set[str]:
    """The columns that `pairs` and `baseline` name, whole or by a part of a date."""
    readings = (reading for setting in params.baseline for reading in baseline_readings(setting))
    typed = params.paired + [name for name, _ in readings]
    stems = [name.rpartition(".")[0] for name in typed if name.rpartition(".")[2] in PERIODS]
    present = [column.name for column in table.columns]
    return {own for name in typed + stems for own in matches(name, present)}
