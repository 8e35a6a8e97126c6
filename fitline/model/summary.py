"""Every term with the fit's statistics: as a frame, or as text, Markdown, LaTeX or CSV."""

import math
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from tabulate import tabulate

from fitline.model.csv import csv_header, csv_rows
from fitline.model.file import ModelFile
from fitline.model.metrics import extra_scores
from fitline.model.wording import effects_table, family_in_words
from fitline.names import counted, listed
from fitline.split.entry import set_aside

_FIGURES = ("coefficient", "std_error", "lower", "upper", "p_value", "vif")
_HEADINGS = {"std_error": "std. error", "lower": "95% lower", "upper": "95% upper"}
_HEADINGS |= {"p_value": "p", "vif": "VIF", "percent": "% effect"}
_HEADINGS |= {"ratio_lower": "95% lower", "ratio_upper": "95% upper"}
_DIGITS = {"coefficient": ".6g", "p_value": ".3g", "vif": ".3g", "terms": "d", "percent": "+.3g"}
_LATEX = {"\\": r"\textbackslash{}", "<": r"\textless{}", ">": r"\textgreater{}"}
_LATEX |= {"^": r"\^{}", "~": r"\~{}", "|": r"\textbar{}", "²": r"$^2$", "[": "{[}", "*": "{*}"}
_LATEX |= {character: "\\" + character for character in "&%$#_{}"}


@dataclass(frozen=True)
class Grid:
    """A table of text, whose first column holds the user's names."""

    headings: list[str]
    rows: list[list[str]]


def terms_frame(model: ModelFile) -> pl.DataFrame:
    figures = {key: [getattr(term, key) for term in model.terms] for key in _FIGURES}
    frame = pl.DataFrame(figures, dict.fromkeys(_FIGURES, pl.Float64))
    frame.insert_column(0, pl.Series("term", [term.name for term in model.terms], pl.String))
    if model.response.ratio:
        return frame.with_columns(**_ratios(model, model.response.ratio, frame))
    # 1% more of x is no fixed step of log(1+x).
    logged = {n.label: np.nan if n.shift else np.log(1.01) for n in model.encoding.numbers if n.log}
    steps = np.array([logged.get(term.name, 1.0) for term in model.terms])
    if model.encoding.intercept:
        steps[0] = np.nan
    percent = model.response.percent_change(steps * frame["coefficient"].to_numpy())
    if percent is None:
        return frame
    return frame.with_columns(percent=pl.Series(percent, nan_to_null=True))


def _ratios(model: ModelFile, ratio: str, frame: pl.DataFrame) -> dict[str, pl.Series]:
    """By what 1 more of a term multiplies the odds or the rate, and any average effect."""
    columns = {ratio: "coefficient", "ratio_lower": "lower", "ratio_upper": "upper"}
    ratios = {name: frame[key].exp() for name, key in columns.items()}
    if model.encoding.intercept:
        ratios = {name: cells.scatter(0, None) for name, cells in ratios.items()}
    if model.average_effects:
        effects = [model.average_effects.get(term.name) for term in model.terms]
        ratios["average_effect"] = pl.Series(effects, dtype=pl.Float64)
    return ratios


def grids(model: ModelFile) -> list[Grid]:
    """The terms, any joint tests, and the average effects of numbers that have no one term."""
    # The p-value of a number's one term says it all.
    categories = model.encoding.categories
    tested = [e for e in model.effects if e.terms != 1 or e.name in categories]
    tests = [(e.name, e.terms, e.p_value) for e in tested if e.p_value is not None]
    joint = pl.DataFrame(tests, ["joint test", "terms", "p_value"], orient="row")
    terms = terms_frame(model)
    effects = [own for own in model.average_effects.items() if own[0] not in terms["term"]]
    curved = pl.DataFrame(effects, ["number", "average_effect"], orient="row")
    return [_grid(frame) for frame in (terms, joint, curved) if frame.height]


def _grid(frame: pl.DataFrame) -> Grid:
    name, *keys = (key for key in frame.columns if frame[key].count())
    columns = [[re.sub(r"\s+", " ", text) for text in frame[name]]]
    for key in keys:
        columns.append(["" if value is None else _formatted(value, key) for value in frame[key]])
    rows = [list(row) for row in zip(*columns, strict=True)]
    return Grid([name, *(_HEADINGS.get(key, key.replace("_", " ")) for key in keys)], rows)


def _formatted(value: float, key: str) -> str:
    """A ratio near 1, as for a dollar more of income, shows two digits of its distance from 1."""
    if "ratio" in key.split("_") and 0 < (distance := abs(value - 1)) < 0.01:
        return f"{value:.{1 - math.floor(math.log10(distance))}f}"
    return format(value, _DIGITS.get(key, ".4g"))


def statistics(model: ModelFile) -> list[str]:
    training, target = model.training, model.encoding.target
    weighted = f", weighted by {training.weight}" if training.weight else ""
    lines = [f"Target: {target.outcome}. Training rows: {training.rows:,}{weighted}."]
    if model.forecast:
        lines.append(f"It forecasts {model.forecast.horizon.in_words()}.")
    lines += family_in_words(model.encoding)
    if training.r2 is not None:
        lines.append(f"R²: {training.r2:.4f}.")
    if training.adjusted_r2 is not None:
        lines[-1] += f" Adjusted R²: {training.adjusted_r2:.4f}."
    errors = training.errors or "none; they need an unpenalised optimum with residuals"
    lines.append(f"Standard errors: {errors}.")
    if "percent" in terms_frame(model):
        lines.append("The % effect is that of 1 more of a term, or 1% more of a logged column.")
    if model.average_effects:
        unit = model.response.prediction_unit or "prediction"
        lines.append(f"The average effect is that of 1 more of a number on the {unit}.")
    if filled := [number for number in model.encoding.numbers if number.filled]:
        counts = (f"{number.name} ({counted(number.filled, 'row')})" for number in filled)
        lines.append(f"Filled with the training mean: {listed(counts, len(filled))}.")
    if training.rows_without_target:
        lines.append(set_aside(training.rows_without_target, is_weighted=bool(training.weight)))
    by_reason = defaultdict(list)
    for name, reason in model.left_out.items():
        by_reason[reason].append(name)
    return lines + [f"Left out ({why}): {listed(names, 50)}." for why, names in by_reason.items()]


def overview(model: ModelFile, metrics: dict[str, Any]) -> list[str]:
    terms, rows = counted(len(model.terms), "term"), counted(model.training.rows, "training row")
    lines = [f"Model of {model.encoding.target.outcome}: {terms}, {rows}."]
    for side in ("train", "test"):
        if scores := metrics.get(side):
            r2 = "" if scores["r2"] is None else f", R² {scores['r2']:.3f}"
            figures = [f"RMSE {scores['rmse']:.4g}{r2}", *extra_scores(scores)]
            lines.append(f"{side.title()}: {', '.join(figures)}.")
    return [*lines, *effects_table(model, 15), *(f"Note: {note}" for note in model.notes)]


def _written(model: ModelFile, style: str, escape: Callable[[str], str], between: str) -> str:
    tables = [
        tabulate(
            [[escape(row[0]), *row[1:]] for row in grid.rows],
            list(map(escape, grid.headings)),
            style,
            colalign=["left"] + ["right"] * (len(grid.headings) - 1),
            disable_numparse=True,
        )
        for grid in grids(model)
    ]
    lines = [*statistics(model), *(f"Note: {note}" for note in model.notes)]
    sentences = (escape(re.sub(r"\s+", " ", line)) for line in lines)
    return "\n\n".join([*tables, between.join(sentences)]) + "\n"


def as_text(model: ModelFile) -> str:
    return _written(model, "simple", str, "\n")


def as_markdown(model: ModelFile) -> str:
    special = re.compile(r"[\\`*_\[\]<>|~$&@#^]")
    return _written(model, "pipe", lambda text: special.sub(r"\\\g<0>", text), " ")


def as_latex(model: ModelFile) -> str:
    return _written(model, "latex_raw", lambda text: "".join(_LATEX.get(c, c) for c in text), "\n")


def as_csv(model: ModelFile) -> str:
    frame = terms_frame(model)
    return (csv_header(frame.columns) + csv_rows(frame)).decode()
