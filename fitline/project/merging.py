"""Bringing a file that users are meant to edit up to date, while keeping all that they wrote."""

import io
import re
from collections.abc import Callable
from typing import Any

from ruamel.yaml import YAML

from fitline.project import released
from fitline.project.declared import LISTS, name_of
from fitline.project.yaml_files import parse_yaml


def _params(old: str, new: str) -> str:
    """Each new key, with its default and comment, goes before the key that follows it in `new`."""
    present, lines = parse_yaml(old, "params.yaml"), old.splitlines()
    keyed = {found[1]: line for line in new.splitlines() if (found := re.match(r"(\w+):", line))}
    before = len(lines)
    for key, line in reversed(keyed.items()):
        places = [at for at, own in enumerate(lines) if own.startswith(f"{key}:")]
        if key not in present and key != "read":
            lines.insert(before, line)
        elif places:
            before = places[0]
    return old if lines == old.splitlines() else "\n".join(lines) + "\n"


def _pipeline(old: str, new: str) -> str:
    """Adds what the five stages and the plots lack. Other stages, and comments, stay."""
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    own, wanted = yaml.load(old), YAML(typ="safe").load(new)
    for name, stage in wanted["stages"].items():
        for kind in LISTS if name in own["stages"] else ():
            for entry in stage.get(kind, []):
                _add(
                    own["stages"][name].setdefault(kind, []),
                    entry,
                    replaces=isinstance(entry, str) and kind == "outs",
                )
    for entry in wanted["plots"] if isinstance(own.setdefault("plots", []), list) else ():
        _add(own["plots"], entry, replaces=False)
    if own == yaml.load(old):
        return old
    yaml.dump(own, text := io.StringIO())
    return text.getvalue()


def _add(entries: list[Any], entry: Any, replaces: bool) -> None:
    """`replaces` is for an output that must go to the cache, whatever its other settings."""
    names = [name_of(own) for own in entries]
    if name_of(entry) not in names:
        entries.insert(max(len(entries) - 1, 0), entry)  # a comment may hang on the last
    elif replaces and isinstance(own := entries[names.index(entry)], dict):
        own[entry].pop("cache", None)
        if not own[entry]:
            entries[names.index(entry)] = entry


def _ignored(old: str, new: str) -> str:
    return "".join(released.IGNORE_RULES.get(line, line) for line in old.splitlines(keepends=True))


def _requirements(old: str, new: str) -> str:
    """CI must install this fitline too. Extras stay."""
    source = new.partition("@")[2].strip()
    return re.sub(r"(?m)^(fitline(\[.*\])? *@ *)\S+", lambda found: found[1] + source, old)


def _kept(old: str, new: str) -> str:
    return old


MERGED: dict[str, Callable[[str, str], str]] = {
    "params.yaml": _params,
    "dvc.yaml": _pipeline,
    ".gitignore": _ignored,
    "requirements.txt": _requirements,
    "README.md": _kept,
    ".gitattributes": _kept,
}
