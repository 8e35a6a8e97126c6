"""Predictions as users get them, and what there is to say about them."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, starmap
from operator import add

import numpy as np
import polars as pl

from fitline import names
from fitline.effects.features import Lag
from fitline.load.source import Source, Span, Wanted, gathered, read_spans
from fitline.model.file import ModelFile
from fitline.model.forecaster import predictor_for
from fitline.model.matching import match_columns, matched, spelt_columns
from fitline.model.metrics import extra_scores
from fitline.model.predictor import Predictions
from fitline.table.params import ReadParams
from fitline.table.part import Part
from fitline.table.passes import map_parts
from fitline.table.summary import Column
lazy from fitline.past.past import Past

OUTPUT, AHEAD = ("prediction", "lower", "upper"), "ahead"
FAR, FAR_FOR_CURVES = 1.0, 0.1  # training ranges past an end: under `terms: plain`, and `auto`
_DASH = r"^[^0-9]*[-–][^0-9]*$"  # with any currency and padding
_FILLED = "Missing values took the training mean"
_DASHES = "Dashes are read as an accountant's 0, though training had none"
_UNLISTED = "Levels that the model doesn't list took the pooled term, or an average effect"
_REPEATED = "Several columns have this name, and the first was read"
_UNSEEN = "Training never saw these values together, so their prediction is a guess"
_OUTSIDE = "Values lie far outside the training range"
_LATER = "Dates follow the training rows, and a forecast does better with `split: ordered`"
_NO_PAST = "A row with no earlier target in its series gets no prediction"
_STUCK = "A series that has stopped moving stays where it is, with no interval to cover a restart"
_TOO_FAR = "Times lie further ahead than the model's horizon"


@dataclass
class Remarks:
    """The counts are of rows, by column."""

    filled: Counter[str] = field(default_factory=Counter)
    unlisted: Counter[str] = field(default_factory=Counter)
    outside: Counter[str] = field(default_factory=Counter)
    unseen: Counter[str] = field(default_factory=Counter)
    later: Counter[str] = field(default_factory=Counter)
    dashes: Counter[str] = field(default_factory=Counter)
    repeated: Counter[str] = field(default_factory=Counter)
    no_past: Counter[str] = field(default_factory=Counter)
    too_far: Counter[str] = field(default_factory=Counter)
    stuck: Counter[str] = field(default_factory=Counter)
    scored: int = 0  # rows that came with a target
    rss: float = 0.0
    deviance: float = 0.0
    covered: int = 0

    def __add__(self, other: Remarks) -> Remarks:
        return Remarks(*map(add, vars(self).values(), vars(other).values(), strict=True))

    def warnings(self) -> list[str]:
        kinds = [(_FILLED, self.filled), (_DASHES, self.dashes), (_UNLISTED, self.unlisted)]
        kinds += [(_OUTSIDE, self.outside), (_UNSEEN, self.unseen), (_LATER, self.later)]
        kinds += [(_REPEATED, self.repeated), (_NO_PAST, self.no_past), (_TOO_FAR, self.too_far)]
        kinds += [(_STUCK, self.stuck)]
        return [f"{what}: {_by_column(counts)}" for what, counts in kinds if counts]

    def scores(self, model: ModelFile) -> list[str]:
        if not self.scored:
            return []
        rmse, rows = np.sqrt(self.rss / self.scored), names.counted(self.scored, "row")
        losses = extra_scores(model.response.losses(self.deviance / self.scored))
        scores = ", ".join([f"RMSE {rmse:.6g}", *losses])
        line = f"{scores} on the {rows} with a value of {model.target}."
        if model.interval and model.interval.noise:
            promised, held = 100 * model.interval.coverage, self.covered / self.scored
            line += f" The {promised:g}% intervals' coverage is {held:.1%}."
        return [line]


def _by_column(counts: Mapping[str, int]) -> str:
    return names.listed(f"{name} ({names.counted(count, 'row')})" for name, count in counts.items())


class Applied:
    """A model, matched to one new table. `repeated` are the names that head several columns."""

    def __init__(
        self,
        model: ModelFile,
        columns: Mapping[str, Column],
        read: ReadParams,
        past: Past | None,
        repeated: Sequence[str] = (),
    ) -> None:
        design = model.encoding
        self.predictor = predictor_for(matched(model, columns, read.missing), past)
        both = zip(design.numbers, self.predictor.design.numbers, strict=True)
        self._with_new_dashes = [
            new for old, new in both if new.meaning.dash_is_zero and not old.meaning.dash_is_zero
        ]
        # A model that reads a second `a` was trained on such a table.
        repeated = [name for name in repeated if f"{name}_2" not in design.columns]
        self._repeated = [name for name in repeated if name in self.predictor.model.columns]
        target = columns.get(design.target.column)
        self._is_scored = target is not None and not target.problem

    def __call__(self, part: Part, bounds: bool, effects: bool) -> tuple[list[pl.Series], Remarks]:
        found = self.predictor(part)
        remarks = self._remarks(found)
        remarks.repeated.update(dict.fromkeys(self._repeated, part.rows))
        for number in self._with_new_dashes:
            if count := part.cells(number.column).str.contains(_DASH).sum():
                remarks.dashes[number.name] = int(count)
        columns: list[pl.Series] = []
        if bounds:
            lower, upper = self.predictor.bounds(found)
            columns += map(_cells, OUTPUT, (found.prediction, lower, upper), strict=True)
        if bounds and found.origins:
            ahead = np.where(found.origins.has_past, found.origins.ahead, np.nan)
            columns.append(_cells(AHEAD, ahead).cast(pl.Int64))
        if bounds and self._is_scored:
            actual = self.predictor.design.target.values(part)
            if found.origins:
                actual = np.where(found.origins.has_past, actual, np.nan)
            remarks.scored = int(np.count_nonzero(~np.isnan(actual)))
            remarks.rss = float(np.nansum((actual - found.prediction) ** 2))
            deviances = self.predictor.model.response.deviances(actual, found.prediction)
            remarks.deviance = float(np.nansum(deviances))
            remarks.covered = int(np.count_nonzero((lower <= actual) & (actual <= upper)))
        if effects:
            columns += starmap(_cells, self.predictor.explain(found).items())
        return columns, remarks

    def _remarks(self, found: Predictions) -> Remarks:
        inputs, outside = found.inputs, Counter[str]()
        far = FAR_FOR_CURVES if self.predictor.model.extrapolation else FAR
        for number in self.predictor.design.numbers:
            if number.range and inputs.rows and not isinstance(number, Lag):
                (low, high), values = number.range, inputs[number.name]
                low, high = low - far * (high - low), high + far * (high - low)
                if values.min() < low or values.max() > high:
                    outside[number.name] = int(np.count_nonzero((values < low) | (values > high)))
        filled = Counter({name: int(gaps.sum()) for name, gaps in inputs.gaps.items()})
        unseen, combinations = Counter[str](), self.predictor.model.combinations
        if combinations and found.is_unseen is not None:
            unseen[names.listed(combinations.features)] = found.is_unseen.sum()
        remarks = Remarks(filled, +inputs.unlisted, outside, +unseen, self._later_dates(found))
        if (forecast := self.predictor.model.forecast) and found.origins:
            horizon, origins = forecast.horizon, found.origins
            remarks.no_past = _counted(horizon.time.name, ~origins.has_past)
            remarks.too_far = _counted(horizon.time.name, origins.ahead > horizon.steps)
            is_stuck = origins.has_past & (origins.scale == 0)
            remarks.stuck = _counted(self.predictor.model.target, is_stuck)
        return remarks

    def _later_dates(self, found: Predictions) -> Counter[str]:
        """A search on a random split fits the seasons that it saw, and not those to come."""
        extrapolation, later = self.predictor.model.extrapolation, Counter[str]()
        if extrapolation and not extrapolation.forecasts:
            for number in self.predictor.design.numbers:
                if number.is_date and number.range:
                    later[number.name] = int(np.sum(found.inputs[number.name] > number.range[1]))
        return +later


def _counted(column: str, is_counted: np.ndarray) -> Counter[str]:
    return Counter({column: int(is_counted.sum())}) if is_counted.any() else Counter()


def _cells(name: str, values: np.ndarray) -> pl.Series:
    return pl.Series(name, values, nan_to_null=True)


def header(keys: Sequence[str], figures: Sequence[str]) -> list[str]:
    """The user's columns come first. One whose name a figure has too is numbered."""
    unique = names.unique_names([*figures, *keys])
    return unique[len(figures) :] + unique[: len(figures)]


def wanted_by(model: ModelFile) -> Wanted:
    design = model.encoding
    return Wanted(model.columns, model.target, design.positions, design.encodings)


def applied[Result](
    model: ModelFile,
    source: Source,
    read: ReadParams,
    past: Past | None,
    work: Callable[[Applied, Part], Result],
) -> Iterator[Result]:
    """The work on each part, in order. The first part shows how the table is spelt."""
    parts = gathered(source.spans(source.names))
    first = next(parts, None)
    if first is None:
        match_columns(model.columns, source.names, source.path)
        return iter(())
    sample = read_spans(first)
    columns = spelt_columns(model, source.names, sample, read, source.separator)
    ready = Applied(model, columns, read, past, source.repeated)

    def one(spans: list[Span]) -> Result:
        return work(ready, sample if spans is first else read_spans(spans))

    return map_parts(one, chain([first], parts), "predicting")
