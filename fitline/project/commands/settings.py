"""Params given on the command line, as with `dvc exp run -S`."""

from collections.abc import Iterable, Sequence
from typing import Any

from fitline import names
from fitline.errors import FitlineError
from fitline.project.yaml_files import parse_yaml


def parse_settings(settings: Iterable[str], keys: Sequence[str]) -> dict[str, Any]:
    values = {}
    for setting in settings:
        key, equals, text = setting.partition("=")
        if not equals:
            raise FitlineError(f"-S takes KEY=VALUE, but got {setting}.")
        is_yaml = text == "null" or text.startswith(("[", '"', "'"))
        value = parse_yaml(f"value: {text}", f"-S {setting}")["value"] if is_yaml else text
        values[names.find(key, keys, "-S", "param")] = value
    return values
