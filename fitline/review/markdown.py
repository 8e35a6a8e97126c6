"""The report. Whatever comes from a user's files goes into code spans, where it stays text."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

from scipy.special import bdtr

from fitline.model.file import ModelFile
from fitline.model.metrics import FIFTHS
from fitline.names import counted, listed
from fitline.review.pairing import Comparison
from fitline.review.revision import Revision
from fitline.review.verdict import MUCH_WORSE

Figures = dict[str, float]
MOST_MOVED = 5
NOTABLE = 0.05  # a rise of a loss
# With these the report fits in a GitHub comment, which holds 65,536 characters.
MOST_ROWS, LONGEST_CELL, LONGEST_SENTENCE = 30, 200, 800
_SIDES = ("base", "workspace")
_SHOWN = ["test.rmse", "test.naive_rmse", "test.mae", "test.r2", "test.rss", "test.log_loss"]
_SHOWN += ["test.auc", "test.deviance", "test.coverage", "test.rows"]
_SHOWN += ["cv_rmse", "train.rmse", "train.rows", "iterations", "converged"]


def render(
    name: str,
    before: Revision | None,
    now: Revision,
    outcome: Comparison | str | None,
    notes: Sequence[str] = (),
) -> str:
    """It goes to pull requests, so it names lines and columns, and no cell but a label."""
    assert now.model
    base = code(name)
    if before is None:
        rows = ([key, _number(now.metrics[key])] for key in _SHOWN if key in now.metrics)
        sections = [
            f"## First model\n\n{base} has no model yet, so this is the workspace alone.",
            _table("Metrics", ["metric", "workspace"], rows),
            _fifths({"workspace": now}),
        ]
    else:
        assert outcome
        sections = [_headline(base, outcome), _params(before, now), _metrics(before, now)]
        sections.append(_fifths({"base": before, "workspace": now}))
        if before.model:
            sections += [_effects(before.model, now.model), _coefficients(before.model, now.model)]
    concerns = [*_losses(before, now), *_coverage(now), *notes, *now.model.public_notes]
    if rest := concerns[MOST_ROWS:]:
        concerns[MOST_ROWS:] = [f"And {len(rest):,} more: see `fitline summary`."]
    if bullets := "\n".join(f"- {_sentence(concern)}" for concern in concerns):
        sections.append(f"### Needs a look\n\n{bullets}")
    return "\n\n".join(filter(None, sections))


def _headline(base: str, outcome: Comparison | str) -> str:
    if isinstance(outcome, str):
        return f"## No verdict\n\n{_sentence(outcome)} The base is {base}."
    verdict, rmse = outcome.verdict, " → ".join(map(_number, outcome.rmse))
    text = (
        f"## Verdict: **{verdict.word}**\n\n"
        f"Test RMSE {rmse} against {base}: **{_percent(verdict.change)}** "
        f"(95% interval {_percent(verdict.low)} to {_percent(verdict.high)}, "
        f"from {counted(verdict.units, f'test {outcome.unit}')})."
    )
    if outcome.after_appending:
        text += (
            "\n\nRows have been added, so both models are scored on the "
            f"{counted(outcome.rows, 'row')} of today's test set that the base never trained on."
        )
    if outcome.risen_loss:
        name, loss = outcome.risen_loss
        text += (
            f"\n\nBy `test.{name}` it is **worse**: **{_percent(loss.change)}** "
            f"(95% interval {_percent(loss.low)} to {_percent(loss.high)})."
        )
    if verdict.word == MUCH_WORSE:
        text += (
            "\n\nThe interval includes 0, so this may be chance. But these rows got far worse: "
            f"{listed(map(code, outcome.worst))}."
        )
    return text


def _params(before: Revision, now: Revision) -> str:
    rows = []
    for key in before.params | now.params:
        old, new = before.params.get(key), now.params.get(key)
        if _value(old) != _value(new):
            rows.append([code(key), code(_typed(old)), code(_typed(new))])
    if rest := rows[MOST_ROWS:]:
        rows[MOST_ROWS:] = [[f"and {len(rest):,} more", "", ""]]
    return _table("Params that changed", ["param", *_SIDES], rows) or "No param changed."


def _value(typed: Any) -> Any:
    """DVC rewrites 1.0e-10 as 1e-10, which is no change."""
    try:
        return float(str(typed))
    except ValueError:
        return {"true": True, "false": False}.get(str(typed), typed)


def _typed(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_typed, value))}]"
    return "null" if value is None else str(value)


def _metrics(before: Revision, now: Revision) -> str:
    comparable = before.metrics.get("split") == now.metrics.get("split") is not None
    title = (
        "Metrics"
        if comparable
        else "Metrics (not comparable: the test rows or their targets differ)"
    )
    keys = [key for key in _SHOWN if key in before.metrics | now.metrics]
    rows = [[key, _number(before.metrics.get(key)), _number(now.metrics.get(key))] for key in keys]
    return _table(title, ["metric", *_SIDES], rows)


def _on_one_scale(before: ModelFile, now: ModelFile) -> bool:
    return type(before.response) is type(now.response)


def _fifths(revisions: dict[str, Revision]) -> str:
    rows = [
        [name, *(f"{revision.metrics[f'coverage_by_fifth.{fifth}']:.0%}" for fifth in FIFTHS)]
        for name, revision in revisions.items()
        if f"coverage_by_fifth.{FIFTHS[0]}" in revision.metrics
    ]
    coverage = _table("Coverage by fifth of the predictions", ["model", *FIFTHS], rows)
    return "\n\n".join(filter(None, [coverage, _rates(revisions)]))


def _rates(revisions: dict[str, Revision]) -> str:
    rows = []
    for name, revision in revisions.items():
        metrics = revision.metrics
        if revision.model and f"rate_by_fifth.{FIFTHS[0]}" in metrics:
            actual, predicted = (
                [metrics[f"{key}.{fifth}"] for fifth in FIFTHS]
                for key in ("rate_by_fifth", "predicted_by_fifth")
            )
            cells = map("{:.1%} ({:.1%})".format, actual, predicted, strict=True)
            rows.append([f"{name}: {code(revision.model.encoding.target.outcome)}", *cells])
    return _table("Actual (and predicted) rate by fifth", ["model", *FIFTHS], rows)


def _effects(before: ModelFile, now: ModelFile) -> str:
    old, new = ({e.name: e.importance for e in model.effects} for model in (before, now))
    title = "Effects whose importance moved most"
    scores = _moves(old, new, dict.fromkeys(old | new, 1))
    if not _on_one_scale(before, now):
        title, scores = "Strongest effects (not comparable: the targets are on other scales)", new
    text = _ranked(title, "effect", old, new, scores)
    for word, side, other in (("New", new, old), ("Gone", old, new)):
        if names := [code(name) for name in side if name not in other]:
            text += f"\n\n{word}: {listed(names, 6)}."
    return text.strip()


def _coefficients(before: ModelFile, now: ModelFile) -> str:
    """The numbers' coefficients, where they can be read one by one."""
    effects = before.encoding.effects + now.encoding.effects
    if not _on_one_scale(before, now) or not all(effect.is_plain for effect in effects):
        return ""
    old = {term.name: term.coefficient for term in before.terms if not term.quotes_a_cell}
    new = {term.name: term.coefficient for term in now.terms if not term.quotes_a_cell}
    # Times the term's spread, so that units don't decide the ranking.
    spreads = {t.name: t.sd for model in (before, now) for t in model.terms if not t.quotes_a_cell}
    return _ranked("Coefficients that moved most", "term", old, new, _moves(old, new, spreads))


def _moves(old: Figures, new: Figures, factors: Figures) -> Figures:
    return {
        name: abs(new.get(name, 0) - old.get(name, 0)) * factor
        for name, factor in factors.items()
        if factor and _number(old.get(name)) != _number(new.get(name))
    }


def _ranked(title: str, noun: str, old: Figures, new: Figures, scores: Figures) -> str:
    ranked = sorted(scores, key=lambda name: -scores[name])[:MOST_MOVED]
    rows = [[code(name), _number(old.get(name)), _number(new.get(name))] for name in ranked]
    return _table(title, [noun, *_SIDES], rows)


def _losses(before: Revision | None, now: Revision) -> list[str]:
    """Where events are rare or amounts heavy-tailed, squared error can miss what these show."""
    if not before or before.metrics.get("split") != now.metrics.get("split"):
        return []
    keys = [key for key in ("test.log_loss", "test.deviance") if before.metrics.get(key)]
    rises = {key: now.metrics.get(key, 0) / before.metrics[key] - 1 for key in keys}
    return [
        f"The metric `{key}` has risen by {rise:.0%}."
        for key, rise in rises.items()
        if rise > NOTABLE
    ]


def _coverage(now: Revision) -> list[str]:
    """Only a miss that chance would seldom give, and that is large enough to matter."""
    held, interval = now.metrics.get("test.coverage"), now.model and now.model.interval
    if held is None or not interval:
        return []
    rows, promised = now.metrics["test.rows"], interval.coverage
    if held > promised and now.model and now.model.response.has_ties:
        return []  # no interval can leave out just some of the zeros
    inside = round(held * rows)
    chance = min(bdtr(inside, rows, promised), bdtr(rows - inside, rows, 1 - promised))
    if chance > 0.005 or abs(held - promised) < 0.2 * (1 - promised):
        return []
    missed = f"The {100 * promised:g}% intervals miss their coverage"
    return [f"{missed}: they held {held:.1%} of the test rows."]


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    cells = ([cell.replace("|", r"\|") for cell in row] for row in [header, *rows])
    lines = [f"| {' | '.join(row)} |" for row in cells]
    rule = "|---|" + "--:|" * (len(header) - 1)
    return "\n".join([f"### {title}", "", lines[0], rule, *lines[1:]]) if lines[1:] else ""


def _number(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "–", True: "true", False: "false"}[value]
    return f"{value:,}" if isinstance(value, int) else f"{value:.5g}"


def _percent(change: float) -> str:
    digits = 2 if abs(change) < 0.01 else 1
    return f"{change:+,.{digits}%}" if math.isfinite(change) else "+∞"


def _cut(text: str, longest: int) -> str:
    """The middle goes: a list is usually changed at its end, and a note ends in its remedy."""
    return text if len(text) <= longest else f"{text[: longest // 2]} … {text[-longest // 2 :]}"


def code(text: str, longest: int = LONGEST_CELL) -> str:
    text = re.sub(r"[\r\n]+", " ", _cut(text, longest)) or " "
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " * (len(fence) > 1)
    return f"{fence}{padding}{text}{padding}{fence}"


def _sentence(text: str) -> str:
    """One of fitline's messages. If a name in it could be taken for markup, all of it is code."""
    if len(text) > LONGEST_SENTENCE:
        return code(text, LONGEST_SENTENCE)
    outside_code = re.sub(r"(?<= )`[^`\r\n]+`(?!`)|(?<=[^\W_])_(?=[^\W_])", "", text)
    markup = r"[\\`*_\[\]<>|~$&@#\r\n]|:\S|www\.|^\s|^([-+]|\d+[.)]) "
    return code(text, LONGEST_SENTENCE) if re.search(markup, outside_code) else text
