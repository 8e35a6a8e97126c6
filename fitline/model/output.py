"""Predictions as users get them, and what there is to say about them."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from operator import add

import numpy as np
import polars as pl

from fitline import names
from fitline.load.source import Source, Span, Wanted, gathered, read_spans
from fitline.model.file import ModelFile
from fitline.model.matching import check_columns, match_columns, predictor_of, sampled_columns
from fitline.model.metrics import likelihood_scores
from fitline.model.predictor import Predictions
from fitline.table.params import ReadParams
from fitline.table.part import Part
from fitline.table.passes import map_parts

OUTPUT = ("prediction", "lower", "upper")
FAR, FAR_FOR_CURVES = 1.0, 0.1  # training ranges past an end: under `terms: plain`, and `auto`
_DASH = r"^[^0-9]*[-–][^0-9]*$"  # with any currency and padding
_FILLED = "Missing values took the training mean"
_DASHES = "Dashes are read as an accountant's 0, though training had none"
_UNLISTED = "Levels that the model doesn't list took the pooled term, or an average effect"
_REPEATED = "Several columns have this name, and the first was read"
_UNSEEN = "Training never saw these values together, so their prediction is a guess"
_OUTSIDE = "Values lie far outside the training range"
_LATER = "Dates follow the training rows, and a forecast does better with `split: ordered`"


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
    scored: int = 0  # rows that came with a target
    rss: float = 0.0
    deviance: float = 0.0
    covered: int = 0

    def __add__(self, other: Remarks) -> Remarks:
        return Remarks(*map(add, vars(self).values(), vars(other).values(), strict=True))

    def warnings(self) -> list[str]:
        kinds = [(_FILLED, self.filled), (_DASHES, self.dashes), (_UNLISTED, self.unlisted)]
        kinds += [(_OUTSIDE, self.outside), (_UNSEEN, self.unseen), (_LATER, self.later)]
        kinds += [(_REPEATED, self.repeated)]
        return [f"{what}: {_by_column(counts)}" for what, counts in kinds if counts]

    def scores(self, model: ModelFile) -> list[str]:
        if not self.scored:
            return []
        rmse, rows = np.sqrt(self.rss / self.scored), names.counted(self.scored, "row")
        losses = likelihood_scores(model.response.losses(self.deviance / self.scored))
        scores = ", ".join([f"RMSE {rmse:.6g}", *losses])
        line = f"{scores} on the {rows} with a value of {model.target}."
        if model.interval and model.interval.noise:
            promised, held = 100 * model.interval.coverage, self.covered / self.scored
            line += f" The {promised:g}% intervals' coverage is {held:.1%}."
        return [line]


def _by_column(counts: Mapping[str, int]) -> str:
    return names.listed(f"{name} ({names.counted(count, 'row')})" for name, count in counts.items())


class Applied:
    """A model, matched to one new table. `sample` is its first part."""

    def __init__(self, model: ModelFile, source: Source, sample: Part, read: ReadParams) -> None:
        design = model.encoding
        found = match_columns(design.columns, source.names, sample.origin.sources[0])
        spare = [name for name in sample.names if name not in found.values()]
        target = next(iter(names.matches(model.target, spare)), None)
        targets = {design.target.column: target} if target else {}
        features = [*design.inputs, design.target] if targets else design.inputs
        columns = sampled_columns(features, found | targets, sample, read, source.separator)
        check_columns(design.inputs, columns, sample)
        self.predictor = predictor_of(model, columns, read.missing)
        both = zip(design.numbers, self.predictor.design.numbers, strict=True)
        self._with_new_dashes = [
            new for old, new in both if new.meaning.dash_is_zero and not old.meaning.dash_is_zero
        ]
        # A model that reads a second `a` was trained on such a table.
        repeated = [name for name in source.repeated if f"{name}_2" not in design.columns]
        self._repeated = [name for name in repeated if name in found.values()]
        self._is_scored = bool(target) and not columns[design.target.column].problem

    def __call__(self, part: Part, bounds: bool, effects: bool) -> tuple[list[pl.Series], Remarks]:
        found = self.predictor(part)
        remarks = self._remarks(found)
        remarks.repeated.update(dict.fromkeys(self._repeated, part.rows))
        for number in self._with_new_dashes:
            if count := part.cells(number.column).str.contains(_DASH).sum():
                remarks.dashes[number.name] = int(count)
        columns: list[tuple[str, np.ndarray]] = []
        if bounds:
            lower, upper = self.predictor.bounds(found)
            columns += zip(OUTPUT, (found.prediction, lower, upper), strict=True)
        if bounds and self._is_scored:
            actual = self.predictor.design.target.values(part)
            remarks.scored = int(np.count_nonzero(~np.isnan(actual)))
            remarks.rss = float(np.nansum((actual - found.prediction) ** 2))
            deviances = self.predictor.model.response.deviances(actual, found.prediction)
            remarks.deviance = float(np.nansum(deviances))
            remarks.covered = int(np.count_nonzero((lower <= actual) & (actual <= upper)))
        if effects:
            columns += self.predictor.explain(found).items()
        return [pl.Series(name, values, nan_to_null=True) for name, values in columns], remarks

    def _remarks(self, found: Predictions) -> Remarks:
        inputs, outside = found.inputs, Counter[str]()
        far = FAR_FOR_CURVES if self.predictor.model.extrapolation else FAR
        for number in self.predictor.design.numbers:
            if number.range and inputs.rows:
                (low, high), values = number.range, inputs[number.name]
                low, high = low - far * (high - low), high + far * (high - low)
                if values.min() < low or values.max() > high:
                    outside[number.name] = int(np.count_nonzero((values < low) | (values > high)))
        filled = Counter({name: int(gaps.sum()) for name, gaps in inputs.gaps.items()})
        unseen, combinations = Counter[str](), self.predictor.model.combinations
        if combinations and found.is_unseen is not None:
            unseen[names.listed(combinations.features)] = found.is_unseen.sum()
        return Remarks(filled, +inputs.unlisted, outside, +unseen, self._later_dates(found))

    def _later_dates(self, found: Predictions) -> Counter[str]:
        """A search on a random split fits the seasons that it saw, and not those to come."""
        extrapolation, later = self.predictor.model.extrapolation, Counter[str]()
        if extrapolation and not extrapolation.forecasts:
            for number in self.predictor.design.numbers:
                if number.is_date and number.range:
                    later[number.name] = int(np.sum(found.inputs[number.name] > number.range[1]))
        return +later


def wanted_by(model: ModelFile) -> Wanted:
    design = model.encoding
    return Wanted(design.columns, model.target, design.positions, design.encodings)


def applied[Result](
    model: ModelFile, source: Source, read: ReadParams, work: Callable[[Applied, Part], Result]
) -> Iterator[Result]:
    """The work on each part, in order. The first part shows how the table is spelt."""
    parts = gathered(source.spans(source.names))
    first = next(parts, None)
    if first is None:
        match_columns(model.encoding.columns, source.names, source.path)
        return iter(())
    sample = read_spans(first)
    matched = Applied(model, source, sample, read)

    def one(spans: list[Span]) -> Result:
        return work(matched, sample if spans is first else read_spans(spans))

    return map_parts(one, chain([first], parts), "predicting")
