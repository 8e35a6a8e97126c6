"""Reading YAML: params.yaml, dvc.yaml, and params on the command line."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import yaml

from fitline import names
from fitline.errors import FitlineError
from fitline.names import Unquoted

_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}([Tt ].*)?"


class _AsTyped(yaml.CSafeLoader):
    """Keeps each scalar but null as text: PyYAML takes `no` for false, and `1e-06` for a word."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [rule for rule in rules if rule[0].endswith((":null", ":merge"))]
        for first, rules in yaml.CSafeLoader.yaml_implicit_resolvers.items()
    }


def _text(_: object, node: Any) -> str:
    """DVC writes `inf` from the command line as YAML's `.inf`, and `nan` as `.nan`."""
    return node.value if node.style else Unquoted(re.sub(r"^(-?)\.(inf|nan)$", r"\1\2", node.value))


_AsTyped.add_constructor("tag:yaml.org,2002:str", _text)


def parse_yaml(text: str | bytes, source: str) -> dict[str, Any]:
    try:
        values = yaml.load(text, _AsTyped)
    except yaml.YAMLError as error:
        raise FitlineError(
            f"{source} is not valid YAML: {' '.join(str(error).split())}. "
            "Put a name that has punctuation in quotes."
        ) from None
    if not isinstance(values, dict):
        raise FitlineError(f"{source} must hold `key: value` lines.")
    return values


def read_yaml(path: Path) -> dict[str, Any]:
    return parse_yaml(path.read_bytes(), str(path))


def check_dates_are_quoted(value: object, source: str) -> None:
    """DVC would stop at one with an "unexpected error"."""
    if isinstance(value, Unquoted) and re.fullmatch(_DATE, value):
        raise FitlineError(
            f'{source}: DVC can\'t take a date as a param. Put it in quotes: "{value}".'
        )
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            check_dates_are_quoted(item, source)


def parse_settings(settings: Iterable[str], keys: Sequence[str]) -> dict[str, Any]:
    """Params from the command line, as `dvc exp run -S` takes them."""
    values = {}
    for setting in settings:
        key, equals, text = setting.partition("=")
        if not equals:
            raise FitlineError(f"-S takes KEY=VALUE, but got {setting}.")
        is_yaml = text == "null" or text.startswith(("[", '"', "'"))
        value = parse_yaml(f"value: {text}", f"-S {setting}")["value"] if is_yaml else text
        values[names.find(key, keys, "-S", "param")] = value
    return values
