"""model.json. docs/reference.md describes each key."""

from typing import Literal

import msgspec
from msgspec import Struct, structs

from fitline.effects.design import Design
from fitline.effects.features import Feature
from fitline.fitting.response import Response, response_of
from fitline.past.horizon import Horizon

FORMAT = 3
IntervalKind = Literal["calibrated", "classical", "confidence", "by_step"]


class Estimate(Struct, frozen=True):
    name: str
    coefficient: float
    std_error: float | None
    lower: float | None  # of the 95% confidence interval
    upper: float | None
    p_value: float | None
    vif: float | None
    sd: float  # of the term over the training rows
    quotes_a_cell: bool  # its name does, so it stays out of git and of reports


class Strength(Struct, frozen=True):
    """The size of one effect over the training rows."""

    name: str
    importance: float  # its standard deviation
    mean: float
    terms: int
    p_value: float | None = None  # that all its terms are 0
    cancels: list[str] = []  # other effects, with which it shares the importance of their sum
    between: list[list[float]] = []  # two values of its features, by which it is described


class Training(Struct, frozen=True):
    rows: int
    rows_without_target: int
    solver: str
    scaler: str
    l2: float
    l1: float = 0.0
    terms: str = "plain"
    weight: str | None = None
    errors: str | None = None  # the kind of standard errors, in words
    r2: float | None = None
    adjusted_r2: float | None = None
    used_freedom: float | None = None


class Interval(Struct, frozen=True):
    """A bound is the fit plus margin · √(1 + |inverse · x|²), for a row's ones and terms x.

    The 1 is a new row's own noise, which a confidence interval leaves out. A forecast's margin
    is multiplied by the series' noise, and by the steps ahead to the power of `growth`.
    """

    coverage: float
    kind: IntervalKind
    centres: list[float]  # fits, between which the margins are interpolated
    lower: list[float]
    upper: list[float]
    inverse: list[list[float]] | None  # a lower triangle, row by row
    averages_levels: bool = False  # in x, an unknown level is their average, and not the baseline
    growth: float = 0.0
    least_noise: float = 0.0  # its square is added to that of a series' noise

    @property
    def noise(self) -> float:
        return 0.0 if self.kind == "confidence" else 1.0

    @property
    def has_width(self) -> bool:
        return self.lower != self.upper


class Combinations(Struct, frozen=True):
    """Tells a row whose values training saw only apart, such as an empty cell of a pair."""

    features: list[str]
    probes: list[list[float]]  # sets of weights, which all give 0 for any other row
    variance: float  # that such a row's fit has


class NewLevels(Struct, frozen=True):
    """How to predict an unknown level of a category that determines other columns."""

    categories: list[str]
    weights: list[float]  # which use those columns
    variance: float  # of such a row's fit, beyond the spread of the levels under these weights


class Extrapolation(Struct, frozen=True):
    """Past a number's training range, an interval covers both going on and staying flat."""

    reaches: dict[str, float]  # in training ranges: how far past its own a number moves the limits
    forecasts: bool = False  # its terms were chosen by how well they predict later rows


class Forecast(Struct, frozen=True):
    """What a model needs, beside a table, to look back at each row's past."""

    horizon: Horizon
    new_noise: float  # the least noise of a series that is too new to have shown its own
    planned: list[str]  # the columns whose future values must be given


class ModelFile(Struct, frozen=True, kw_only=True):
    format: int
    target: str
    terms: list[Estimate]
    effects: list[Strength]
    average_effects: dict[str, float] = {}  # on a probability, of 1 more of each number
    left_out: dict[str, str]
    notes: list[str]
    public_notes: list[str]  # the same, without any cell
    training: Training
    encoding: Design
    weights: list[float]  # of the ones and the centred terms, for the centred target
    scale: float  # the response's mean correction
    limits: tuple[float, float] | None  # of a prediction
    extrapolation: Extrapolation | None = None
    combinations: Combinations | None = None
    new_levels: NewLevels | None = None
    forecast: Forecast | None = None
    interval: Interval | None

    @property
    def inputs(self) -> list[Feature]:
        """All that a prediction reads from a table. A forecast reads the past targets too."""
        own = [*self.forecast.horizon.keys, self.encoding.target] if self.forecast else []
        return [*own, *self.encoding.inputs]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(feature.column for feature in self.inputs))

    @property
    def purifies_pairs(self) -> bool:
        """Whether `effects` count what pairs add on average as main effects, as after a search."""
        return self.extrapolation is not None

    @property
    def response(self) -> Response:
        return response_of(self.encoding.target, self.limits, self.scale)

    def to_bytes(self) -> bytes:
        """Each row of the triangle gets one line, or a wide model would have millions."""
        rows = self.interval.inverse if self.interval else None
        if not self.interval or not rows:
            return msgspec.json.format(msgspec.json.encode(self)) + b"\n"
        bare = structs.replace(self, interval=structs.replace(self.interval, inverse=[]))
        head, _, tail = msgspec.json.format(msgspec.json.encode(bare)).rpartition(b"[]")
        lines = b",\n".join(b"      " + msgspec.json.encode(row) for row in rows)
        return b"".join([head, b"[\n", lines, b"\n    ]", tail, b"\n"])

    def fits_together(self) -> bool:
        design, interval = self.encoding, self.interval
        needed = {name for effect in design.effects for name in effect.features}
        lengths = [*map(len, interval.inverse)] if interval and interval.inverse else None
        bins = interval.centres if interval else []
        vectors = [self.weights]
        vectors += self.combinations.probes if self.combinations else []
        vectors += [self.new_levels.weights] if self.new_levels else []
        described = design.groups().keys() | needed  # a purified pair may add a main effect
        return (
            {len(own) for own in vectors} == {design.width}
            and needed == {feature.name for feature in design.features}
            and {effect.name for effect in self.effects} <= described
            and lengths in (None, list(range(1, design.width + 1)))
            and (not interval or 0 < len(bins) == len(interval.lower) == len(interval.upper))
        )
