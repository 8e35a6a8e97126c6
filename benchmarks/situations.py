"""Each heuristic of the search: how to switch it off, and a table of the kind that it exists for.

tests/fitting/test_heuristics.py holds each to its gain there.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pkgutil import resolve_name
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
import polars as pl

import fitline
from fitline.effects.compose import curve, knots
from fitline.effects.kinds import NO_TERM
from fitline.fitting.search.optimism import Optimism

Random = np.random.Generator
Case = tuple[pl.DataFrame, dict[str, Any]]  # a table whose last column is the target, and params
SEARCH = "fitline.fitting.search"
WITH_MAINS, WITHOUT_PAIRS, PAIR_SCREEN, HELD_OUT_SSE = (
    resolve_name(f"{SEARCH}.{name}")
    for name in (
        "entry._with_mains",
        "entry._without_pairs",
        "pairs.PairScreen",
        "entry.held_out_sse",
    )
)
ORDERED, GROUPED = {"split": "ordered", "split_by": "day"}, {"split": "group", "split_by": "g"}


def _table(x: np.ndarray, y: np.ndarray, **more: Any) -> pl.DataFrame:
    return pl.DataFrame(x, orient="row", nan_to_null=True).with_columns(**more, y=y)


def _days(count: int) -> pl.Series:
    return pl.Series(18_000 + np.arange(count)).cast(pl.Date)


def linear(random: Random) -> Case:
    x = random.normal(size=(300, 6))
    return _table(x, 1000 + x @ np.arange(1, 7) + random.normal(size=300)), {}


def useless_categories(random: Random) -> Case:
    table, _ = linear(random)
    categories = {f"c{index}": random.choice(list("abcd"), 300) for index in range(8)}
    return table.with_columns(**categories), {"target": "y"}


def useless_products(random: Random) -> Case:
    x = random.normal(size=(150, 10))
    return _table(x, x.sum(axis=1) + random.normal(size=150)), {"degree": 2}


def heavy_tailed(random: Random) -> Case:
    x = random.normal(size=(1000, 2))
    return _table(x, np.exp(x @ [0.5, 0.3] + random.normal(0, 1.8, 1000))), {"family": "normal"}


def multiplicative_and_clear(random: Random) -> Case:
    x = random.uniform(size=(500, 6))
    return _table(x, np.exp(x.sum(axis=1) + random.normal(0, 0.05, 500))), {}


def never_negative(random: Random) -> Case:
    x = random.normal(size=(400, 8))
    return _table(x, (x.sum(axis=1) + 2 + random.normal(0, 0.3, 400)).clip(0)), {}


def telling_gaps(random: Random) -> Case:
    x, is_missing = random.normal(size=(600, 4)), random.random((600, 4)) < 0.05
    y = np.where(is_missing, 4, x).sum(axis=1) + random.normal(0, 0.3, 600)
    return _table(np.where(is_missing, np.nan, x), y), {}


def numbered_shops(random: Random) -> Case:
    shop = random.integers(80, size=(800, 1))
    return _table(shop, random.normal(size=80)[shop[:, 0]] + random.normal(0, 0.3, 800)), {}


def _bent(random: Random, x: np.ndarray) -> np.ndarray:
    return np.sin(2 * x[:, 0]) + x[:, 1:].sum(axis=1) + random.normal(0, 0.3, len(x))


def rain(random: Random) -> Case:
    """It is mostly 0, with a long tail, and the first drops undo the other column's effect."""
    x, is_wet = random.normal(size=2000), random.random(2000) < 0.1
    rainfall = random.lognormal(0, 1.5, 2000) * is_wet
    y = 3 * x * (1 - np.tanh(rainfall / 2)) + random.normal(0, 0.2, 2000)
    return _table(np.column_stack([x, rainfall]), y), {}


def wild_cells(random: Random) -> Case:
    x = random.normal(size=(1000, 10))
    return _table(x * np.where(random.random(x.shape) < 0.003, 20, 1), _bent(random, x)), {}


def one_curve(random: Random) -> Case:
    x = random.normal(size=(500, 20))
    return _table(x, _bent(random, x)), {}


def skewed_lines(random: Random) -> Case:
    x = np.column_stack([random.normal(size=1500), random.gamma(1, 2, size=(1500, 4))])
    return _table(x, _bent(random, x)), {}


def smooth_curves(random: Random) -> Case:
    x = random.uniform(-2, 2, size=(400, 4))
    return _table(x, np.sin(1.5 * x).sum(axis=1) + random.normal(0, 0.3, 400)), {}


def fine_curve(random: Random) -> Case:
    x = random.uniform(size=(10_000, 1))
    return _table(x, np.sin(50 * x[:, 0]) + random.normal(0, 0.2, 10_000)), {}


def _with_pair(random: Random, rows: int, columns: int, pair: Any, noise: float) -> Case:
    x = random.uniform(-1, 1, size=(rows, columns))
    return _table(x, x.sum(axis=1) + pair(*x.T[:2]) + random.normal(0, noise, rows)), {}


def faint_pair(random: Random) -> Case:
    return _with_pair(random, 250, 12, lambda a, b: 2 * a * b, noise=0.5)


def clear_pair(random: Random) -> Case:
    return _with_pair(random, 1000, 6, lambda a, b: 3 * a * b, noise=0.3)


def small_pairs(random: Random) -> Case:
    x = random.normal(size=(300, 6))
    y = x.sum(axis=1) + np.tanh(x[:, :3] * x[:, 3:]).sum(axis=1) + random.normal(0, 0.7, 300)
    return _table(x, y), {}


def fine_pair(random: Random) -> Case:
    return _with_pair(random, 5000, 2, lambda a, b: np.sin(8 * a) * np.sin(8 * b), noise=0.2)


def pair_and_wild_targets(random: Random) -> Case:
    table, params = _with_pair(random, 1000, 20, lambda a, b: 3 * a * b, noise=0.3)
    wild = np.where(np.arange(1000) % 100 == 0, 25, 0) * (np.arange(1000) < 800)
    return table.with_columns(pl.col("y") + wild), params | {"split": "ordered"}


def one_of_many(random: Random) -> Case:
    x = random.normal(size=(200, 40))
    return _table(x, 2 * x[:, 0] + random.normal(size=200)), {"train_fraction": 0.4}


def many_weak_columns(random: Random) -> Case:
    x = random.normal(size=(200, 40))
    return _table(x, x.sum(axis=1) / 3 + random.normal(size=200)), {"train_fraction": 0.4}


def plateau(random: Random) -> Case:
    """The test rows lie beyond the training range."""
    x = np.append(random.uniform(0, 10, 400), random.uniform(10, 15, 100))[:, None]
    return _table(x, 3 * x[:, 0].clip(max=6) + random.normal(size=500)), {"split": "ordered"}


def quickening_trend(random: Random) -> Case:
    days = np.arange(700)
    y = days / 100 + (days / 300) ** 2 + random.normal(0, 0.1, 700)
    return _table(random.normal(size=(700, 1)), y - 3, day=_days(700)), ORDERED


def trend_and_cycle(random: Random) -> Case:
    days = np.arange(700)
    y = days / 100 + np.sin(days / 50 + random.uniform(0, 7)) + random.normal(0, 0.3, 700)
    return _table(random.normal(size=(700, 1)), y - 3, day=_days(700)), ORDERED


def seasons(random: Random) -> Case:
    x, days = random.normal(size=(900, 1)), np.arange(900)
    y = 3 * np.sin(2 * np.pi * days / 365 + random.uniform(0, 7)) + random.normal(0, 0.5, 900)
    return _table(x, y + np.sin(2 * x[:, 0]), day=_days(900)), ORDERED


def constant_in_groups(random: Random) -> Case:
    group, own = np.repeat(np.arange(60), 20), random.normal(size=(60, 4))
    y = (own @ [1, 1, 0.5, 0] + random.normal(size=60))[group] + random.normal(0, 0.5, 1200)
    return _table(own[group], y, g=group), GROUPED


def bent_in_groups(random: Random) -> Case:
    table, params = constant_in_groups(random)
    x = random.normal(size=1200)
    return table.with_columns(x=x, y=table["y"] + 3 * np.sin(2 * x)), params | {"target": "y"}


def fitted(case: Case) -> fitline.Model:
    table, params = case
    # Searching again for `cv_rmse` changes no prediction, and would take most of the time.
    with mock.patch(f"{SEARCH}.entry.optimism", return_value=Optimism()):
        return fitline.fit(table, terms="auto", **params)


def rmse(case: Case) -> float:
    return fitted(case).metrics["test"]["rmse"]


def terms(case: Case) -> float:
    return len(fitted(case).terms)


def columns(case: Case) -> float:
    return len(fitted(case).columns)


def logged(case: Case) -> float:
    """2 for a logged target or the Poisson family, and 1 otherwise."""
    return 1 + (fitted(case).file.response.fit_unit is not None)


def additive(case: Case) -> float:
    """2 if effects add up, and 1 if they multiply."""
    return 3 - logged(case)


def screenings(case: Case) -> float:
    """How often pairs are searched for, which is most of the search's time."""
    with mock.patch(f"{SEARCH}.entry.PairScreen", side_effect=PAIR_SCREEN) as screen:
        fitted(case)
    return screen.call_count


class Heuristic(NamedTuple):
    situation: Callable[[Random], Case]
    cost: Callable[[Case], float]
    patches: dict[str, Any]  # that switch it off; a name with a leading dot is the search's

    @contextmanager
    def switched_off(self) -> Iterator[None]:
        with ExitStack() as stack:
            for name, value in self.patches.items():
                stack.enter_context(mock.patch(SEARCH * name.startswith(".") + name, value))
            yield

    def gain(self, seeds: range) -> float:
        """The cost without it over the cost with it, in its own situation."""
        cases = [self.situation(np.random.default_rng(seed)) for seed in seeds]
        with self.switched_off():
            without = np.array([self.cost(case) for case in cases])
        return float(np.exp(np.mean(np.log(without / [self.cost(case) for case in cases]))))


def _only(chosen: slice) -> Any:
    return lambda *arguments: WITH_MAINS(*arguments)[chosen]


def _flat_at_its_ends(number: Any, at: np.ndarray, tails: Any, **shape: Any) -> Any:
    return curve(number, at, **shape)


def _steps_alone(effect: Any) -> np.ndarray:
    steps = np.diff(np.eye(len(effect.knots)), axis=0)[:, effect.term_of_node() != NO_TERM]
    return ROUGHNESS(effect) if effect.memory else steps.T @ steps


def _in_mains_and_pairs(name: str, value: Any) -> dict[str, Any]:
    return {f".mains.{name}": value, f".pairs.{name}": value}


ROUGHNESS = resolve_name("fitline.effects.kinds.Curve.roughness")
_FIXED_KNOTS = {".mains.FEWEST_KNOTS": 24, ".mains.MOST_KNOTS": 24}
_FIXED_GRID = {".pairs.FEWEST_KNOTS": 8, ".pairs.MOST_KNOTS": 8}
_ROWS: dict[str, tuple[Any, ...]] = {
    "flags for gaps": (telling_gaps, rmse, {".mains._gap_flags": lambda *_: []}),
    "terms for single values": (numbered_shops, rmse, {".mains._single_values": lambda *_: []}),
    "more knots for more rows": (fine_curve, rmse, _FIXED_KNOTS),
    "no knot in a tail": (rain, rmse, _in_mains_and_pairs("knots", lambda *a: knots(*a[:2]))),
    "a penalty on bends": (
        smooth_curves,
        rmse,
        {"fitline.effects.kinds.Curve.roughness": _steps_alone},
    ),
    "one prior for all lines": (useless_products, rmse, {".candidate._prior_key": lambda e: e}),
    "lines may be clipped": (wild_cells, rmse, {".entry._with_mains": _only(slice(1))}),
    "lines may go on": (skewed_lines, rmse, {".entry._with_mains": _only(slice(-1, None))}),
    "curves go on as they end": (plateau, rmse, _in_mains_and_pairs("going_on", _flat_at_its_ends)),
    "few columns may be all": (one_of_many, rmse, {".sparsity.FEW_AT_MOST": 0}),
    "weak columns count together": (many_weak_columns, rmse, {".sparsity.JOINT_GAIN": np.inf}),
    "a trend may bend": (quickening_trend, rmse, {".entry.BENT_TREND": 0}),
    "a trend bends only if it must": (trend_and_cycle, rmse, {".entry.BENT_TREND": np.inf}),
    "time gets no fine curve": (
        seasons,
        rmse,
        _in_mains_and_pairs("may_bend", lambda design, _: design.numbers),
    ),
    "limits on predictions": (
        never_negative,
        rmse,
        {"fitline.fitting.response.Response.limited": lambda response, *_: response},
    ),
    "pairs on coarser grids": (faint_pair, rmse, {".pairs.GRIDS": 1}),
    "finer grids for stronger pairs": (fine_pair, rmse, _FIXED_GRID),
    "pairs fade out": (small_pairs, rmse, {".pairs.MEMORY": 1e3}),
    "clipped residuals for pairs": (pair_and_wild_targets, rmse, {".pairs.WILD": np.inf}),
    "a least gain for a pair": (clear_pair, terms, {".pairs.LEAST_GAIN": 0}),
    "flat additions go": (one_curve, terms, {".candidate.FLAT": -1}),
    "flat categories go": (useless_categories, columns, {".entry.FLAT": -1}),
    "the folds raise penalties": (bent_in_groups, rmse, {".entry.CAUTION_STEPS": 0}),
    "the given effects compete": (
        linear,
        terms,
        {".entry._without_pairs": lambda *arguments: WITHOUT_PAIRS(*arguments)[-1:] * 2},
    ),
    "a margin for the simpler": (constant_in_groups, terms, {".entry.MARGIN": 0}),
    "the mean correction": (heavy_tailed, additive, {".candidate.mean_corrected": lambda r, *_: r}),
    "a margin for the plain target": (linear, logged, {".entry.RESPONSE_GAIN": 0}),
    "small rows count in choosing a response": (
        heavy_tailed,
        additive,
        {".entry.score": HELD_OUT_SSE},
    ),
    "no pairs for a hopeless response": (
        multiplicative_and_clear,
        screenings,
        {".entry.HOPELESS": np.inf},
    ),
}
HEURISTICS = {name: Heuristic(*row) for name, row in _ROWS.items()}
