"""params.yaml: one struct for each stage, holding just the keys that the stage reads."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

import msgspec
import yaml
from msgspec import Meta, Struct, field

from fitline import names
from fitline.errors import FitlineError
from fitline.project import paths


def _must_be(description: str) -> Meta:
    return Meta(description=description)


_LARGEST = 1e100  # so that squares don't overflow
_Positive = Annotated[float, Meta(gt=0, le=_LARGEST)]
_NotNegative = Annotated[float, Meta(ge=0, le=_LARGEST)]
_Count = Annotated[int, Meta(ge=0)]
_Name = Annotated[str | None, _must_be("one name, or null")]
_Names = Annotated[list[str], _must_be("a list such as [a, b]")]
Scaler = Literal["standard", "minmax", "mean", "none"]
SplitMethod = Literal["random", "group", "ordered"]


class Read(Struct, frozen=True):
    separator: Annotated[str | None, _must_be("one character, tab, space or null")] = None
    decimal: Annotated[Literal[".", ","] | None, _must_be('".", "," or null')] = None
    encoding: _Name = None
    header: Annotated[bool | None, _must_be("true, false or null")] = None
    sheet: _Name = None
    dates: Annotated[
        Literal["day-first", "month-first"] | None, _must_be("day-first, month-first or null")
    ] = None
    missing: _Names = field(default_factory=list)


class LoadParams(Struct, frozen=True):
    data: Annotated[str, Meta(min_length=1), _must_be("the path of a file or a folder")]
    read: Read = Read()


class SplitParams(Struct, frozen=True):
    target: _Name = None
    seed: Annotated[_Count, _must_be("a whole number, 0 or more")] = 42
    train_fraction: Annotated[float, Meta(gt=0, le=1), _must_be("above 0 and at most 1")] = 0.8
    split: Annotated[SplitMethod, _must_be("random, group or ordered")] = "random"
    split_by: _Name = None


class NormaliseParams(Struct, frozen=True):
    drop: _Names = field(default_factory=list)
    categorical: _Names = field(default_factory=list)
    log: _Names = field(default_factory=list)
    degree: Annotated[int, Meta(ge=1, le=20), _must_be("a whole number from 1 to 20")] = 1
    intercept: Annotated[bool, _must_be("true or false")] = True
    scaler: Annotated[Scaler, _must_be("standard, minmax, mean or none")] = "standard"


class TrainParams(Struct, frozen=True):
    solver: Annotated[Literal["gd", "exact"], _must_be("gd or exact")] = "gd"
    lr: Annotated[_Positive | Literal["auto"], _must_be("a number above 0, or auto")] = 0.1
    tolerance: Annotated[_NotNegative, _must_be("a number, 0 or more")] = 1e-10
    max_itr: Annotated[_Count | None, _must_be("a whole number, 0 or more, or null")] = 5_000_000
    initial_weight: Annotated[float, Meta(ge=-_LARGEST, le=_LARGEST), _must_be("a number")] = 1.0
    l2: Annotated[_NotNegative | Literal["auto"], _must_be("a number, 0 or more, or auto")] = 0.0
    coverage: Annotated[
        float, Meta(gt=0, lt=1 - 1e-12), _must_be("between 0 and 1, such as 0.9")
    ] = 0.9


Params = TypeVar("Params", bound=Struct)


def defaults() -> dict[str, Any]:
    """Of every key but `data`."""
    stages = (LoadParams(""), SplitParams(), NormaliseParams(), TrainParams())
    values = {key: value for stage in stages for key, value in msgspec.to_builtins(stage).items()}
    del values["data"]
    return values


def flattened(values: dict[str, Any]) -> dict[str, Any]:
    """With nested keys written as DVC does: read.dates"""
    flat = {key: value for key, value in values.items() if not isinstance(value, dict)}
    nested = {key: value for key, value in values.items() if key not in flat}
    return flat | {f"{key}.{inner}": v for key in nested for inner, v in nested[key].items()}


def read_params(kind: type[Params], path: Path = paths.PARAMS) -> Params:
    return convert(parse_yaml(path.read_bytes(), str(path)), kind)


class _AsTyped(yaml.SafeLoader):
    """Keeps each scalar but null as text: PyYAML takes `no` for false, and `1e-06` for a word."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [rule for rule in rules if rule[0].endswith(":null")]
        for first, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


def parse_yaml(text: str | bytes, source: str) -> dict[str, Any]:
    try:
        values = yaml.load(text, _AsTyped)
    except yaml.YAMLError as error:
        raise FitlineError(f"{source} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(values, dict):
        raise FitlineError(f"{source} must hold `key: value` lines.")
    return values


def convert(values: dict[str, Any], kind: type[Params], prefix: str = "") -> Params:
    """Check `values` against `kind`. An absent key takes its default."""
    converted: dict[str, Any] = {}
    for info in msgspec.structs.fields(kind):
        value = values.get(info.name)
        if info.type is Read:
            converted[info.name] = _convert_read(value or {})
        elif info.name in values or info.required:
            converted[info.name] = _convert_value(prefix + info.name, value, info.type)
    return kind(**converted)


def _convert_read(values: object) -> Read:
    if not isinstance(values, dict):
        raise FitlineError("read must hold keys, such as `read.separator`.")
    known = Read.__struct_fields__
    return convert(
        {names.find(k, known, "read", "key"): v for k, v in values.items()}, Read, "read."
    )


def _convert_value(name: str, value: object, annotation: Any) -> object:
    for meaning in _meanings(value):
        with suppress(msgspec.ValidationError):
            return msgspec.convert(meaning, annotation)
    expected = get_args(annotation)[-1].description
    raise FitlineError(
        f"{name} must be {expected}, but it is {'null' if value is None else value}."
    )


def _meanings(value: object) -> list[object]:
    """All that a typed value could stand for; the param's type picks one."""
    if value is None:
        return [None, []]
    if not isinstance(value, str):
        return [value]
    word = value.strip().lower()
    meanings: list[object] = [value, word, [value]]
    if word in ("true", "yes", "false", "no"):
        meanings.append(word in ("true", "yes"))
    with suppress(ValueError):
        meanings.append(int(word))
    with suppress(ValueError):
        number = float(word)
        meanings.append(int(number) if number.is_integer() and abs(number) < 2**63 else number)
    return meanings
