"""The five stages one after another, in memory, and all their params together."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

from msgspec.structs import asdict

from fitline import evaluate, load, names, normalise, split, train
from fitline.errors import FitlineError
from fitline.evaluate.entry import Evaluation
from fitline.params import convert, flattened
from fitline.table.passes import one_blas_thread
from fitline.table.store import Memory
from fitline.train.loop import Loop
from fitline.train.write_up import Trained

FOR_ANY_TABLE = {"lr": "auto", "max_itr": None}  # where `init` departs from Boston's params


@dataclass(frozen=True)
class Settings:
    load: load.LoadParams
    split: split.SplitParams
    normalise: normalise.NormaliseParams
    train: train.TrainParams

    @staticmethod
    def of(values: Mapping[str, Any]) -> Settings:
        kinds: list[Any] = [field.type for field in fields(Settings)]
        return Settings(*(convert(values, kind) for kind in kinds))

    @staticmethod
    def from_keywords(params: Mapping[str, Any]) -> Settings:
        """Takes the params of `fitline.fit`: `read` is a dict, or its keys come as read.dates."""
        if "data" in params:
            raise FitlineError("data: give the table as the first argument.")
        values: dict[str, Any] = {"data": "-", **FOR_ANY_TABLE}
        known = [*flattened(defaults()), "read"]
        for key, value in flattened(params).items():
            names.check_key(key, known, "fit")
            section, _, inner = key.rpartition(".")
            if section:
                key, value = section, (values.get(section) or {}) | {inner: value}
            values[key] = value
        return Settings.of(values)

    def as_values(self) -> dict[str, Any]:
        """The params, nested as in params.yaml."""
        stages = map(asdict, vars(self).values())
        values = {key: value for stage in stages for key, value in stage.items()}
        return values | {"read": asdict(self.load.read)}


def defaults() -> dict[str, Any]:
    """It covers every key but `data`."""
    values = Settings.of({"data": "-"}).as_values()
    del values["data"]
    return values


def run_in_memory(
    data: object, settings: Settings, say: Callable[[Iterable[str]], None], loop: Loop | None
) -> tuple[Trained, Evaluation]:
    with one_blas_thread():
        table = load.load(data, settings.load.read, Memory())
        say(load.describe(table))
        dataset = split.split(table, settings.split)
        say(split.describe(dataset))
        terms = normalise.normalise(dataset, settings.normalise)
        say(normalise.describe(terms, dataset))
        trained = train.train(dataset, terms, settings.train, loop)
        say(train.describe(trained, terms))
        evaluation = evaluate.evaluate(dataset, trained.model)
        say(evaluate.describe(evaluation))
    return trained, evaluation
