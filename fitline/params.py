"""The types that params have, and checking values against them. Each stage lists its own keys."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta, Struct

from fitline import names
from fitline.errors import FitlineError


def must_be(description: str, depth: int | None = None) -> Meta:
    """`depth` marks a param that holds text as it was typed, and says in how many lists."""
    return Meta(description=description, extra={"depth": depth})


def one_of(words: Iterable[str]) -> Meta:
    *others, last = words
    pattern, description = f"^({'|'.join([*others, last])})$", f"{', '.join(others)} or {last}"
    return Meta(pattern=pattern, description=description, extra={"depth": None})


LARGEST = 1e100  # so that squares don't overflow
Positive = Annotated[float, Meta(gt=0, le=LARGEST)]
NotNegative = Annotated[float, Meta(ge=0, le=LARGEST)]
Count = Annotated[int, Meta(ge=0)]
Name = Annotated[str | None, must_be("one name, or null", depth=0)]
Names = Annotated[list[str], must_be("a list such as [a, b]", depth=1)]

_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}


def convert[Params: Struct](
    values: Mapping[str, Any], kind: type[Params], prefix: str = ""
) -> Params:
    """The keys of `kind`, from typed text or Python's values. An absent key takes its default."""
    converted: dict[str, Any] = {}
    for info in msgspec.structs.fields(kind):
        name, value = prefix + info.name, values.get(info.name)
        if isinstance(info.default, Struct):
            converted[info.name] = _section(name, value or {}, info.type)
        elif info.name in values or info.required:
            converted[info.name] = _checked(name, value, info.type)
    return kind(**converted)


def flattened(values: Mapping[str, Any]) -> dict[str, Any]:
    """Nested keys are written as DVC writes them, such as read.dates."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": found for inner, found in value.items()}
        else:
            flat[key] = value
    return flat


def _section[Params: Struct](name: str, values: object, kind: type[Params]) -> Params:
    known = kind.__struct_fields__
    if not isinstance(values, dict):
        raise FitlineError(f"{name} must hold keys, such as `{name}.{known[0]}`.")
    spelt = {names.find(key, known, name, "key"): value for key, value in values.items()}
    return convert(spelt, kind, f"{name}.")


def _checked(name: str, value: object, annotation: Any) -> object:
    rule = get_args(annotation)[-1]
    depth = rule.extra["depth"]
    try:
        if depth is None:
            return msgspec.convert(_scalar(value), annotation, strict=False)
        text = _text(value, depth)
        msgspec.convert(text, annotation)
        return text  # itself, as a name knows whether it was quoted
    except msgspec.ValidationError:
        shown = "null" if value is None else value
        raise FitlineError(f"{name} must be {rule.description}, but it is {shown}.") from None


def _scalar(value: object) -> object:
    if value is None:
        return None
    word = str(value).strip().lower()
    try:
        return int(word) if word.isdecimal() else float(word)
    except ValueError:
        return _TRUTHS.get(word, word)


def _text(value: object, depth: int) -> object:
    """One value where a list is expected is a list of one."""
    if value is None:
        return [] if depth else None
    if isinstance(value, Iterable) and not isinstance(value, str | Mapping):
        return [_text(item, max(depth - 1, 0)) for item in value]
    if depth:
        return [_text(value, depth - 1)]
    return value if isinstance(value, str | Mapping) else str(value)
