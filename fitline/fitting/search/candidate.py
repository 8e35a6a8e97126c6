"""A candidate: some effects, fitted to the sample under the penalties that are likeliest."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from msgspec import structs

from fitline.algebra.evidence import Posterior, Prior, maximise_evidence
from fitline.algebra.problem import Problem
from fitline.algebra.squares import Squares, total
from fitline.effects.design import Design
from fitline.effects.kinds import AnyEffect, Ends, columns_by_effect, roughness_of, spans
from fitline.effects.matrix import DesignMatrix, LinearPredictor
from fitline.fitting.condense import WorkingRows, fold_squares
from fitline.fitting.likelihood import Likelihood
from fitline.fitting.newton import ROUGHLY, newton
from fitline.fitting.response import Loss, Response
from fitline.fitting.rows import Observations, mean_corrected
from fitline.fitting.validation import CrossValidation, FoldFit
from fitline.split.kinds import Kind

FLAT = 0.1  # degrees of freedom, below which a penalty has left nothing of an effect
MOST_UPDATES = 6  # of the penalties, each on the working squares of the fit under the last


@dataclass(frozen=True)
class Task:
    """What candidates are fitted to. They all have the effects of `design`, and may add more."""

    sample: Observations
    kind: Kind
    response: Response
    design: Design
    folds: int  # that the sample has
    tails: Ends  # where the heavy ones start

    @property
    def fold_rows(self) -> list[int]:
        return self.sample.fold_rows[: self.folds]

    def with_response(self, response: Response) -> Task:
        design = structs.replace(self.design, target=response.target)
        return replace(self, response=response, design=design)

    def fit(self, added: list[AnyEffect], like: Candidate | None = None) -> Candidate:
        """The search for penalties, and any for coefficients, starts from those of `like`."""
        return fitted(self, *self.condensed(added, like), like).settled()

    def condensed(
        self, added: list[AnyEffect], like: Candidate | None = None
    ) -> tuple[Design, list[Squares]]:
        design = structs.replace(self.design, effects=self.design.effects + added)
        if self.response.needs_newton:
            return design, self.likelihood(design).at(_carried_over(like, design)).folds
        working = WorkingRows(DesignMatrix(design), self.response)
        return design, fold_squares(self.sample, working, as_grams=True)

    def likelihood(self, design: Design) -> Likelihood:
        return Likelihood.of(self.sample, design, self.response, as_grams=True)

    def keeping(self, effects: list[AnyEffect]) -> Task:
        """This task with only those of its effects that are among these."""
        kept = [effect for effect in self.design.effects if effect in effects]
        return replace(self, design=structs.replace(self.design, effects=kept))


@dataclass(frozen=True, kw_only=True)
class Candidate:
    task: Task
    design: Design
    folds: list[Squares]
    posterior: Posterior
    prior_keys: list[Hashable]  # in the posterior's order
    penalties: np.ndarray  # of each effect's roughness, as the evidence has them
    freedoms: np.ndarray  # of each effect's prior
    caution: Mapping[Hashable, float] = field(default_factory=dict)  # factors, by family or effect

    @property
    def useful_additions(self) -> list[AnyEffect]:
        """The effects that it adds to the task's, unless their penalty has flattened them."""
        given = len(self.task.design.effects)
        added = zip(self.design.effects[given:], self.freedoms[given:], strict=True)
        return [effect for effect, freedom in added if freedom > FLAT]

    def pruned(self) -> Candidate:
        """This candidate, fitted again without the additions that are flat."""
        kept = self.task.design.effects + self.useful_additions
        if kept == self.design.effects:
            return self
        return fitted(self.task, *narrowed(self.design, self.folds, kept), self)

    def settled(self) -> Candidate:
        """A generalised model's squares depend on its fit, so penalties and fit take turns."""
        if not self.task.response.needs_newton:
            return self
        candidate, likelihood = self, self.task.likelihood(self.design)
        columns = list(range(self.design.width))
        for _ in range(MOST_UPDATES):
            start = candidate.posterior.coefficients
            steps = newton(likelihood, candidate.problem_on, columns, start, ROUGHLY)
            candidate = fitted(self.task, self.design, steps.last.folds, candidate)
            if len(steps.rss) == 1:  # the last penalties left the fit where it was
                break
        return candidate

    def more_cautious(self, key: str | AnyEffect, factor: float) -> Candidate:
        """This candidate with a higher penalty on one effect, or on all those of a family."""
        return replace(self, caution={**self.caution, key: factor * self.caution.get(key, 1)})

    @property
    def cautious_penalties(self) -> np.ndarray:
        factors = (
            self.caution.get(e.family, 1) * self.caution.get(e, 1) for e in self.design.effects
        )
        return self.penalties * list(factors)

    @cached_property
    def predictor(self) -> LinearPredictor:
        return LinearPredictor(self.design, self.posterior.coefficients)

    @property
    def cautious_predictor(self) -> LinearPredictor:
        return LinearPredictor(self.design, self.problem_on(self.folds).optimum)

    @cached_property
    def response(self) -> Response:
        return mean_corrected(self.task.response, self.task.sample, self.predictor)

    @cached_property
    def fold_fits(self) -> list[FoldFit]:
        return self._validation.fits(self.problem_on(self.folds))

    @cached_property
    def held_out(self) -> np.ndarray:
        """Each held-out fold's deviance, which for a linear model is its squared error."""
        return self.held_out_losses(self.response.deviances)

    def held_out_losses(self, loss: Loss) -> np.ndarray:
        sample = self.task.sample
        return self._validation.held_out_losses(self.fold_fits, sample, self.response, loss)

    def problem_on(self, folds: list[Squares]) -> Problem:
        roughness = roughness_of(self.design.effects, self.cautious_penalties)
        return Problem.of_roughness(total(folds), self.task.sample.inputs.rows, roughness)

    @cached_property
    def _validation(self) -> CrossValidation:
        task, columns = self.task, list(range(self.design.width))
        return CrossValidation(self.design, self.folds, task.fold_rows, task.kind, columns)


def narrowed(
    design: Design, folds: list[Squares], kept: list[AnyEffect]
) -> tuple[Design, list[Squares]]:
    """The design and its squares, with only these of its effects."""
    is_kept = np.array([effect in kept for effect in design.effects], bool)
    widths = np.array([effect.width for effect in design.effects], int)
    columns = np.flatnonzero([True, *np.repeat(is_kept, widths), True]).tolist()
    return structs.replace(design, effects=kept), [fold.select(columns) for fold in folds]


def fitted(
    task: Task, design: Design, folds: list[Squares], like: Candidate | None = None
) -> Candidate:
    whole = total(folds)
    keys = [_prior_key(effect) for effect in design.effects]
    priors, multiples = _priors(design.effects, keys, whole.spreads() ** 2 / whole.weight)
    known = dict(zip(like.prior_keys, like.posterior.penalties, strict=True)) if like else {}
    start = np.array([known.get(key, np.nan) for key in priors])
    rows, noise = task.sample.inputs.rows, task.response.dispersion
    posterior = maximise_evidence(whole.gram, rows, [*priors.values()], start, noise)
    places = [list(priors).index(key) for key in keys]
    return Candidate(
        task=task,
        design=design,
        folds=folds,
        posterior=posterior,
        prior_keys=list(priors),
        penalties=posterior.penalties[places] * multiples,
        freedoms=posterior.freedoms[places],
    )


def _carried_over(like: Candidate | None, design: Design) -> np.ndarray:
    """The coefficients of `like` for the effects that the design shares with it, and else 0."""
    coefficients = np.zeros(design.width)
    if like:
        known, fit = columns_by_effect(like.design.effects), like.posterior.coefficients
        coefficients[0] = fit[0]
        for effect, columns in columns_by_effect(design.effects).items():
            coefficients[columns] = fit[known[effect]] if effect in known else 0
    return coefficients


def _prior_key(effect: AnyEffect) -> Hashable:
    """One term can't show the usual size, so one-term effects of a family share a prior."""
    return effect.family if effect.is_dense else effect


def _priors(
    effects: list[AnyEffect], keys: list[Hashable], variances: np.ndarray
) -> tuple[dict[Hashable, Prior], np.ndarray]:
    """Each prior by its key, and for each effect its penalty as a multiple of its prior's."""
    priors, shared, multiples = {}, defaultdict(list), np.ones(len(effects))
    for index, (effect, key, span) in enumerate(zip(effects, keys, spans(effects), strict=True)):
        if effect.is_dense:  # its prior is on the weight of the standardised term
            multiples[index] = variances[span.start] or 1
            shared[key].append((span.start, multiples[index]))
        else:
            priors[key] = Prior(np.arange(span.start, span.stop), effect.roughness())
    for key, members in shared.items():
        columns, diagonal = zip(*members, strict=True)
        priors[key] = Prior(np.array(columns), np.diag(diagonal))
    return priors, multiples
