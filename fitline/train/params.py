from typing import Annotated, Literal

from msgspec import Meta, Struct

from fitline.params import LARGEST, Count, NotNegative, Positive, must_be

_Penalty = Annotated[NotNegative | Literal["auto"], must_be("a number, 0 or more, or auto")]
_Share = Annotated[float, Meta(gt=0, lt=1 - 1e-12), must_be("between 0 and 1, such as 0.9")]
Errors = Literal["auto", "classical", "robust", "cluster"]


class TrainParams(Struct, frozen=True):
    solver: Annotated[Literal["gd", "loop", "exact"], must_be("gd, loop or exact")] = "gd"
    lr: Annotated[Positive | Literal["auto"], must_be("a number above 0, or auto")] = 0.1
    tolerance: Annotated[NotNegative, must_be("a number, 0 or more")] = 1e-10
    max_itr: Annotated[Count | None, must_be("a whole number, 0 or more, or null")] = 5_000_000
    initial_weight: Annotated[float, Meta(ge=-LARGEST, le=LARGEST), must_be("a number")] = 1.0
    l2: _Penalty = 0.0
    l1: _Penalty = 0.0
    errors: Annotated[Errors, must_be("auto, classical, robust or cluster")] = "auto"
    coverage: _Share = 0.9
