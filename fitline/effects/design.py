"""How a table's columns become terms."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from msgspec import Struct, structs

from fitline.effects.features import AnyFeature, Exposure, Inputs, Number, Target
from fitline.effects.kinds import AnyEffect, Term, spans
from fitline.names import unique_names

INTERCEPT = "(intercept)"


class Design(Struct, frozen=True):
    target: Target
    features: list[AnyFeature]
    effects: list[AnyEffect]
    intercept: bool
    complete: list[Number] = []  # a training row that lacks one of these is not fitted
    positions: int | None = None  # for a table with no header, how many cells a row has
    encodings: list[str] = []  # of the training table's text
    exposure: Exposure | None = None

    @property
    def inputs(self) -> list[AnyFeature]:
        """All that a prediction reads."""
        return [*self.features, self.exposure] if self.exposure else self.features

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(feature.column for feature in self.inputs))

    @property
    def feature_columns(self) -> list[str]:
        """Its columns without the target's, which a forecast's lags are made from."""
        return [name for name in self.columns if name != self.target.column]

    def offset(self, inputs: Inputs) -> np.ndarray | float:
        """The part of each row's fit that has no coefficient."""
        return inputs[self.exposure.name] if self.exposure else 0.0

    def null_fit(self, inputs: Inputs) -> np.ndarray | float:
        """Each row's fit if every coefficient is 0."""
        return self.target.centre + self.offset(inputs)

    @property
    def training_columns(self) -> list[str]:
        """Its columns, and those that say whether a training row is complete."""
        return self.columns + [number.column for number in self.complete]

    @property
    def numbers(self) -> list[Number]:
        return [feature for feature in self.features if isinstance(feature, Number)]

    @property
    def categories(self) -> dict[str, int]:
        """The number of levels of each feature that is no number."""
        return {f.name: len(f.labels) for f in self.features if not isinstance(f, Number)}

    @property
    def width(self) -> int:
        """The columns of [1 X], whose ones count whether or not there is an intercept."""
        return 1 + sum(effect.width for effect in self.effects)

    def terms(self) -> list[Term]:
        """Each column of [1 X] as a product of factors. The ones have none."""
        return [(), *(term for effect in self.effects for term in effect.terms())]

    def groups(self) -> dict[str, list[int]]:
        """What users see as one effect: its name, and its places in `effects`."""
        places = defaultdict(list)
        for index, effect in enumerate(self.effects):
            places[frozenset(effect.features)].append(index)
        names = unique_names(["*".join(self.effects[some[0]].features) for some in places.values()])
        return dict(zip(names, places.values(), strict=True))

    def group_columns(self) -> dict[str, list[int]]:
        """Each group's columns of [1 X]."""
        columns = [range(span.start, span.stop) for span in spans(self.effects)]
        groups = self.groups().items()
        return {name: [c for index in some for c in columns[index]] for name, some in groups}

    def with_effects(self, effects: Iterable[AnyEffect]) -> Design:
        """This design with these effects, and with just the features that they need."""
        effects = list(effects)
        needed = {name for effect in effects for name in effect.features}
        features = [feature for feature in self.features if feature.name in needed]
        return structs.replace(self, effects=effects, features=features)
