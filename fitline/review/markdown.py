"""The report. Whatever comes from a user's files goes into code spans, where it stays text."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

from scipy.special import bdtr

from fitline.names import counted, listed
from fitline.project.revisions import Revision
from fitline.review.pairing import UNITS
from fitline.review.verdict import Verdict

MOST_MOVED = 5
_SHOWN = ["test.rmse", "test.mae", "test.r2", "test.rss", "test.coverage", "test.rows"]
_SHOWN += ["cv_rmse", "train.rmse", "train.rows", "iterations", "converged"]


def render(name: str, before: Revision | None, now: Revision, outcome: Verdict | str | None) -> str:
    base = code(name)
    if before is None:
        sections = [
            f"## First model\n\n{base} has no model yet, so this is the workspace alone.",
            _table(
                "Metrics",
                ["metric", "workspace"],
                ([k, _number(now.metrics[k])] for k in _SHOWN if k in now.metrics),
            ),
        ]
    else:
        assert outcome
        sections = [
            _headline(base, before, now, outcome),
            _params(before, now),
            _metrics(before, now),
            _coefficients(before, now),
        ]
    if concerns := [*now.model.notes, *_coverage(now)]:
        sections.append(
            "### Needs a look\n\n" + "\n".join(f"- {_sentence(note)}" for note in concerns)
        )
    return "\n\n".join(filter(None, sections))


def _headline(base: str, before: Revision, now: Revision, outcome: Verdict | str) -> str:
    if isinstance(outcome, str):
        return f"## No verdict\n\n{_sentence(outcome)} The base is {base}."
    rmse = " → ".join(_number(revision.metrics["test.rmse"]) for revision in (before, now))
    units = counted(outcome.units, f"test {UNITS[now.params['split'].strip().lower()]}")
    return (
        f"## Verdict: **{outcome.word}**\n\n"
        f"Test RMSE {rmse} against {base}: **{_percent(outcome.change)}** "
        f"(95% interval {_percent(outcome.low)} to {_percent(outcome.high)}, from {units})."
    )


def _params(before: Revision, now: Revision) -> str:
    pairs = {
        key: (before.params.get(key), now.params.get(key)) for key in before.params | now.params
    }
    rows = [
        [code(key), *map(_param, pair)]
        for key, pair in pairs.items()
        if _value(pair[0]) != _value(pair[1])
    ]
    return (
        _table("Params that changed", ["param", "base", "workspace"], rows) or "No param changed."
    )


def _value(typed: Any) -> Any:
    """DVC rewrites 1.0e-10 as 1e-10, which is no change."""
    try:
        return float(typed)
    except (TypeError, ValueError):
        return typed


def _param(value: Any) -> str:
    return code(
        f"[{', '.join(map(str, value))}]"
        if isinstance(value, list)
        else "null"
        if value is None
        else str(value)
    )


def _metrics(before: Revision, now: Revision) -> str:
    comparable = before.metrics.get("split") == now.metrics.get("split") is not None
    title = "Metrics" if comparable else "Metrics (not comparable: the test rows differ)"
    keys = [key for key in _SHOWN if key in before.metrics | now.metrics]
    rows = [[key, _number(before.metrics.get(key)), _number(now.metrics.get(key))] for key in keys]
    for row in rows:
        if row[0] == "cv_rmse" and (_logged(before) or _logged(now)):
            row[0] += (
                " (log units)" if _logged(before) == _logged(now) else " (not comparable: log)"
            )
    return _table(title, ["metric", "base", "workspace"], rows)


def _logged(revision: Revision) -> bool:
    return revision.model.encoding.target.log


def _coefficients(before: Revision, now: Revision) -> str:
    if _logged(before) != _logged(now):
        return "Only one target is logged, so the coefficients can't be compared."
    old, new = ({term.name: term.coefficient for term in r.model.terms} for r in (before, now))
    spreads = {term.name: term.sd for r in (before, now) for term in r.model.terms}
    # Times the term's spread, so that units don't decide the ranking.
    moves = {
        name: abs(new.get(name, 0) - old.get(name, 0)) * spread for name, spread in spreads.items()
    }
    moved = [
        name for name in moves if _number(old.get(name)) != _number(new.get(name)) and moves[name]
    ]
    ranked = sorted(moved, key=lambda name: -moves[name])[:MOST_MOVED]
    rows = [[code(name), _number(old.get(name)), _number(new.get(name))] for name in ranked]
    table = _table("Coefficients that moved most", ["term", "base", "workspace"], rows)
    for title, names in (
        ("New", [n for n in new if n not in old]),
        ("Gone", [n for n in old if n not in new]),
    ):
        table += f"\n\n{title}: {listed(map(code, names), 6)}." if names else ""
    return table.strip()


def _coverage(now: Revision) -> list[str]:
    """Only a miss that chance would seldom give, and that is large enough to matter."""
    held, interval = now.metrics.get("test.coverage"), now.model.interval
    if held is None or interval is None:
        return []
    rows, promised = now.metrics["test.rows"], interval.coverage
    inside = round(held * rows)
    chance = min(bdtr(inside, rows, promised), bdtr(rows - inside, rows, 1 - promised))
    if chance > 0.005 or abs(held - promised) < 0.2 * (1 - promised):
        return []
    return [
        f"The {100 * promised:g}% intervals miss their coverage: "
        f"they held {held:.1%} of the test rows."
    ]


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |"
        for row in [header, *rows]
    ]
    rule = "|---|" + "--:|" * (len(header) - 1)
    return "\n".join([f"### {title}", "", lines[0], rule, *lines[1:]]) if lines[1:] else ""


def _number(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "–", True: "true", False: "false"}[value]
    return f"{value:,}" if isinstance(value, int) else f"{value:.5g}"


def _percent(change: float) -> str:
    digits = 2 if abs(change) < 0.01 else 1
    return f"{change:+,.{digits}%}" if math.isfinite(change) else "+∞"


def code(text: str) -> str:
    text = re.sub(r"[\r\n]+", " ", text) or " "
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " * (len(fence) > 1)
    return f"{fence}{padding}{text}{padding}{fence}"


def _sentence(text: str) -> str:
    """One of fitline's messages. If a name in it could be taken for markup, all of it is code."""
    outside_code = re.sub(r"(?<= )`[^`\r\n]+`(?!`)|(?<=[^\W_])_(?=[^\W_])", "", text)
    is_plain = not re.search(
        r"[\\`*_\[\]<>|~$&@#\r\n]|:\S|www\.|^\s|^([-+]|\d+[.)]) ", outside_code
    )
    return text if is_plain else code(text)
