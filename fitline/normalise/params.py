from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from fitline.normalise.scalers import SCALERS
from fitline.params import Name, Names, must_be, one_of

_Pair = Annotated[list[str], Meta(min_length=2, max_length=2)]
_Pairs = Annotated[list[_Pair], must_be("a list of pairs such as [[a, b]]", depth=2)]


class NormaliseParams(Struct, frozen=True):
    columns: Names = field(default_factory=list)
    drop: Names = field(default_factory=list)
    categorical: Names = field(default_factory=list)
    baseline: Names = field(default_factory=list)
    log: Names = field(default_factory=list)
    incomplete: Annotated[Literal["fill", "skip"], must_be("fill or skip")] = "fill"
    errors_by: Name = None
    terms: Annotated[Literal["plain", "auto"], must_be("plain or auto")] = "plain"
    degree: Annotated[int, Meta(ge=1, le=20), must_be("a whole number from 1 to 20")] = 1
    curves: Names = field(default_factory=list)
    calendar: Names = field(default_factory=list)
    pairs: _Pairs = field(default_factory=list)
    intercept: Annotated[bool, must_be("true or false")] = True
    scaler: Annotated[str, one_of(SCALERS)] = "standard"

    @property
    def paired(self) -> list[str]:
        """The names in `pairs`, as they were typed."""
        return [name for pair in self.pairs for name in pair]


def baseline_readings(setting: str) -> list[tuple[str, str]]:
    """Each way to read COLUMN=LEVEL, as either side may hold an equals sign too."""
    signs = [place for place, character in enumerate(setting) if character == "="]
    return [(setting[:place], setting[place + 1 :]) for place in signs]
