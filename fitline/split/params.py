from typing import Annotated

from msgspec import Meta, Struct, field

from fitline.fitting.response import FAMILIES
from fitline.params import Count, Name, Names, must_be, one_of
from fitline.split.kinds import KINDS

_Steps = Annotated[int, Meta(ge=1)]


class SplitParams(Struct, frozen=True):
    target: Name = None
    family: Annotated[str, one_of(["auto", *FAMILIES])] = "auto"
    positive: Name = None
    exposure: Name = None
    weight: Name = None
    seed: Annotated[Count, must_be("a whole number, 0 or more")] = 42
    train_fraction: Annotated[float, Meta(gt=0, le=1), must_be("above 0 and at most 1")] = 0.8
    split: Annotated[str, one_of(KINDS)] = "random"
    split_by: Name = None
    horizon: Annotated[_Steps | None, must_be("a whole number, 1 or more, or null")] = None
    series: Names = field(default_factory=list)
