from typing import Annotated

from msgspec import Meta, Struct

from fitline.params import Count, Name, must_be, one_of
from fitline.split.kinds import KINDS

# All that `split` knows of the families, which are in fitting/response.py.
OF_LABELS = "binomial"  # the family of a target with two labels
OWNERS = {"positive": OF_LABELS, "exposure": "poisson"}  # of the params that belong to one


class SplitParams(Struct, frozen=True):
    target: Name = None
    family: Annotated[str, must_be("auto, or the name of a family")] = "auto"
    positive: Name = None
    exposure: Name = None
    weight: Name = None
    seed: Annotated[Count, must_be("a whole number, 0 or more")] = 42
    train_fraction: Annotated[float, Meta(gt=0, le=1), must_be("above 0 and at most 1")] = 0.8
    split: Annotated[str, one_of(KINDS)] = "random"
    split_by: Name = None
