"""Bringing a project's file up to date, while keeping all that its users wrote."""

import hashlib
import io
import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from ruamel.yaml import YAML

from fitline.project import paths
from fitline.project.declared import LISTS, name_of
from fitline.project.yaml_files import parse_yaml

# What earlier releases wrote into projects, to tell it from users' edits.
_DIGESTS = {
    # 0.1.0
    "4c5f6e15e0be22da",  # .dvc/config
    "7d8319084da339e7",  # .dvcignore
    "79d1adc25a7d9418",  # .github/workflows/review.yml
    "2901e2c5f192946a",  # dvc.yaml
    "ed6aa78024d3d4c6",  # plots/templates/log.json
    "e0b3f9602506778e",  # plots/templates/points.json
    "d02c9e4a894d42e5",  # plots/templates/steps.json
    "528614529c3c1f36",  # stages/__init__.py
    "5aa8f53151de46c4",  # stages/evaluate.py
    "ee6f5864fab9ddc4",  # stages/load.py
    "5dc4b421c6129f2d",  # stages/normalise.py
    "c7fa717bb68c4666",  # stages/split.py
    "1235320263454236",  # stages/train.py
    # 0.2.0
    "123822e8a89588d5",  # .github/workflows/review.yml
    "89df07d59a49328c",  # dvc.yaml
    "a365d11660239d0f",  # stages/train.py
}

# Lines of .gitignore, and what replaces them.
_IGNORE_RULES = {
    "!/model/model.json\n": "",
    "!/plots/**/*.json\n": "!/plots/rss_by_*.json\n!/plots/templates/*.json\n",
}


def _is_as_released(text: str) -> bool:
    """The two lines of the workflow that name the project's folder may differ."""
    general = re.sub(r"(?m)^(name| +working-directory): .*\n", "", text)
    return hashlib.sha256(general.encode()).hexdigest()[:16] in _DIGESTS


def _params(old: str, new: str) -> str:
    """Each new key, with its default and comment, goes before the key that follows it in `new`."""
    present, lines = parse_yaml(old, "params.yaml"), old.splitlines()
    keyed = {found[1]: line for line in new.splitlines() if (found := re.match(r" *(\w+):", line))}
    before = len(lines)
    for key, line in reversed(keyed.items()):
        is_nested = line.startswith(" ")
        start = rf" +{key}:" if is_nested else rf"{key}:"
        if places := [at for at, own in enumerate(lines) if re.match(start, own)]:
            before = places[0]
        elif not is_nested and key not in present and key != "read":
            lines.insert(before, line)
        elif is_nested and key not in (present.get("read") or {}):
            _add_to_read(lines, line.strip())
    return old if lines == old.splitlines() else "\n".join(lines) + "\n"


def _add_to_read(lines: list[str], entry: str) -> None:
    """It goes first, with the user's indent. A `read` that is absent, or on one line, stays so."""
    for at, (line, following) in enumerate(pairwise(lines)):
        if re.fullmatch(r"read:\s*(#.*)?", line) and (indent := re.match(r" +(?=\w)", following)):
            lines.insert(at + 1, indent[0] + entry)
            return


def _pipeline(old: str, new: str) -> str:
    """Adds what the five stages and the plots lack. Other stages, and comments, stay."""
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    own, wanted = yaml.load(old), YAML(typ="safe").load(new)
    for name, stage in wanted["stages"].items():
        for kind in LISTS:
            if name in own["stages"] and kind in stage:
                _add(own["stages"][name].setdefault(kind, []), stage[kind], kind == "outs")
    if isinstance(own.setdefault("plots", []), list):
        _add(own["plots"], wanted["plots"], are_outputs=False)
    if own == yaml.load(old):
        return old
    yaml.dump(own, text := io.StringIO())
    return text.getvalue()


def _add(entries: list[Any], wanted: list[Any], are_outputs: bool) -> None:
    """An output that is wanted in the cache goes there, whatever its other settings."""
    for entry in wanted:
        names = [name_of(own) for own in entries]
        if name_of(entry) not in names:
            entries.insert(max(len(entries) - 1, 0), entry)  # a comment may hang on the last
        elif are_outputs and isinstance(entry, str) and entry not in entries:
            with_settings = entries[names.index(entry)]
            with_settings[entry].pop("cache", None)
            entries[names.index(entry)] = with_settings if with_settings[entry] else entry


def _ignored(old: str, new: str) -> str:
    return "".join(_IGNORE_RULES.get(line, line) for line in old.splitlines(keepends=True))


def _requirements(old: str, new: str) -> str:
    """CI must install this fitline too. Extras stay."""
    source = new.partition("@")[2].strip()
    return re.sub(r"(?m)^(fitline(\[.*\])? *@ *)\S+", lambda found: found[1] + source, old)


_MERGED: dict[str, Callable[[str, str], str]] = {
    "params.yaml": _params,
    "dvc.yaml": _pipeline,
    ".gitignore": _ignored,
    "requirements.txt": _requirements,
}


def upgraded(name: str, old: str, new: str) -> str | None:
    """The file's new text, or None if the user has edited it and it can't be merged."""
    if name in ("README.md", ".gitattributes"):
        return old
    if name in _MERGED and (name != paths.PIPELINE.name or not _is_as_released(old)):
        return _MERGED[name](old, new)
    if old == new or _is_as_released(old):
        return new
    return old if _is_as_released(new) else None  # as it is, there is nothing new
