"""The public `fitline.fit` and `fitline.Model`."""

import logging
from collections.abc import Iterable
from functools import partial
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from fitline.files import write_all
from fitline.forks import check_not_forked
from fitline.load.frame import open_frame
from fitline.model.file import Estimate, ModelFile
from fitline.model.metrics import merged
from fitline.model.output import Applied, Remarks, applied, wanted_by
from fitline.model.summary import overview, terms_frame
from fitline.table import frames
from fitline.table.params import ReadParams
lazy from fitline.model.future import forecast
lazy from fitline.model.recall import recall
lazy from fitline.pipeline import Settings, run_in_memory
lazy from fitline.project.revisions import model_at

_log = logging.getLogger("fitline")


class Model:
    """A fitted model, from `fitline.fit` or `Model.load`."""

    def __init__(self, file: ModelFile, metrics: dict[str, Any] | None = None) -> None:
        self.file = file
        self.metrics = metrics or {}

    @classmethod
    def load(cls, path: str | PathLike[str] = "model/model.json", rev: str | None = None) -> Model:
        """`rev` is a git revision or a DVC experiment. A project's model comes with its metrics."""
        return cls(*model_at(Path(path), rev))

    def save(self, path: str | PathLike[str]) -> None:
        write_all({Path(path): self.file.to_bytes()})

    @property
    def target(self) -> str:
        return self.file.target

    @property
    def terms(self) -> list[Estimate]:
        return self.file.terms

    @property
    def columns(self) -> list[str]:
        """Those that a table needs for prediction."""
        return self.file.columns

    def predict[Frame](self, table: Frame) -> Frame:
        """A Polars or pandas frame, like `table`, with `prediction`, `lower` and `upper`.

        A forecast needs the past in `table` too, and adds each row's `ahead`.
        """
        return self._apply(table, bounds=True, effects=False)

    def forecast[Frame](self, table: Frame, explain: bool = False) -> Frame:
        """The steps after the history in `table`, for a model that was fitted with a `horizon`.

        It gives the series' columns, the time, `ahead`, `prediction`, `lower` and `upper`, in a
        frame like `table`, or for a path in Polars'. `explain` adds what each effect contributes.
        """
        check_not_forked()
        found = forecast(recall(self.file, table, ReadParams()), explain)
        for line in found.warnings:
            _log.warning("%s", line)
        return found.frame_like(table)

    def explain[Frame](self, table: Frame) -> Frame:
        """`(base)`, and what each effect adds. A row sums to its prediction, log or log odds."""
        return self._apply(table, bounds=False, effects=True)

    def summary(self) -> pl.DataFrame:
        """Every term with its standard error, 95% confidence interval, p-value and VIF."""
        check_not_forked()
        return terms_frame(self.file)

    def _apply[Frame](self, table: Frame, bounds: bool, effects: bool) -> Frame:
        check_not_forked()
        source = open_frame(table, wanted_by(self.file))
        work = partial(Applied.__call__, bounds=bounds, effects=effects)
        past = recall(self.file, table, ReadParams()).past if self.file.forecast else None
        results = list(applied(self.file, source, ReadParams(), past, work))
        for warning in sum((remarks for _, remarks in results), Remarks()).warnings():
            _log.warning("%s", warning)
        return frames.like(table, pl.concat(pl.DataFrame(columns) for columns, _ in results))

    def __repr__(self) -> str:
        return "\n".join(overview(self.file, self.metrics))

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"


def fit(table: Any, **params: Any) -> Model:
    """Runs the five stages in memory, on a pandas or Polars frame or a path.

    It takes any key of params.yaml, with the defaults of a project made by `fitline init`, and
    logs what the stages would print on the logger "fitline". `solver` may be a function like that
    of stages/descent.py.
    """
    check_not_forked()
    loop = params["solver"] if callable(params.get("solver")) else None
    settings = Settings.from_keywords(params | {"solver": "loop"} if loop else params)
    trained, evaluation = run_in_memory(table, settings, _say, loop)
    return Model(trained.model, merged(trained.metrics, evaluation.metrics))


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        _log.log(logging.WARNING if line.startswith("Note:") else logging.INFO, "%s", line)
