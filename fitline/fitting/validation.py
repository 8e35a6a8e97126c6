"""Cross-validation: fit on some folds' squares, and score the predictions of another fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from fitline.algebra.problem import Problem
from fitline.algebra.squares import Squares, total
from fitline.algebra.triangle import widened
from fitline.effects.canonical import canonical
from fitline.effects.design import Design
from fitline.effects.matrix import LinearPredictor
from fitline.fitting.response import Loss, Response, squared_errors
from fitline.fitting.rows import Observations, TrainingRows
from fitline.split.kinds import Kind
from fitline.table.passes import map_parts


@dataclass(frozen=True)
class Trial:
    """One held-out fold, and the folds that are to predict it."""

    fold: int
    held_out: Squares
    training: list[Squares]
    training_rows: int

    def problem(self, whole: Problem) -> Problem:
        """The same problem, on the training folds alone."""
        return replace(whole, squares=total(self.training), rows=self.training_rows)

    def rss(self, coefficients: np.ndarray) -> float:
        """The held-out fold's RSS of the working target, which needs no pass over its rows."""
        return self.held_out.norm(np.append(coefficients, -1))


class FoldFit(NamedTuple):
    """What a trial's training folds give. The arrays have a place for every column of [1 X]."""

    trial: Trial
    coefficients: np.ndarray
    root: np.ndarray | None  # gives the leverage as Problem.root does, if it was asked for
    rss: float  # as Trial.rss


@dataclass(frozen=True)
class CrossValidation:
    design: Design
    folds: list[Squares]
    fold_rows: list[int]
    kind: Kind
    kept: list[int]  # the columns of [1 X] that take part
    free_moves: Sequence[np.ndarray] = ()  # that the columns left out allow

    @cached_property
    def trials(self) -> list[Trial]:
        """The trials that the kind of split arranges: none with too few rows or groups."""
        folds = [fold.select([*self.kept, self._width]) for fold in self.folds]
        return [
            Trial(
                fold=held_out,
                held_out=folds[held_out],
                training=[folds[fold] for fold in training],
                training_rows=sum(self.fold_rows[fold] for fold in training),
            )
            for training, held_out in self.kind.trials(self.fold_rows)
        ]

    def map[Result](self, function: Callable[[Trial], Result]) -> list[Result]:
        return list(map_parts(function, self.trials, "validating"))

    def fits(self, problem: Problem, with_root: bool = False) -> list[FoldFit]:
        return self.map(partial(self._fit, problem, with_root))

    def _fit(self, problem: Problem, with_root: bool, trial: Trial) -> FoldFit:
        """Training folds that lack a level predict it as the model would a new one."""
        optimum, root, own_moves = trial.problem(problem).any_optimum(with_root)
        vectors = self.widened(optimum)[:, None]
        if root is not None:
            vectors = np.hstack([vectors, self.widened(root).T])
        if own_moves.size:
            moves = np.column_stack([*self.free_moves, *map(self.widened, own_moves.T)])
            left_out = set(range(self._width)).difference(self.kept)
            vectors = canonical(self.design, moves, vectors, left_out)
        rss = self.folds[trial.fold].norm(np.append(vectors[:, 0], -1))
        return FoldFit(trial, vectors[:, 0], vectors[:, 1:].T if with_root else None, rss)

    def held_out_losses(
        self, fits: list[FoldFit], rows: TrainingRows, response: Response, loss: Loss
    ) -> np.ndarray:
        """Each held-out fold's weighted sum of a loss, such as the squared error."""
        if response.fit_is_prediction and loss is squared_errors:
            return np.array([fit.rss for fit in fits])
        predictors = {f.trial.fold: LinearPredictor(self.design, f.coefficients) for f in fits}

        def total_loss(some: Observations) -> float:
            if some.fold not in predictors:  # nothing predicts an ordered split's first fold
                return 0.0
            with np.errstate(over="ignore", invalid="ignore"):
                predictions = response.predict(predictors[some.fold](some.inputs))
                return float(some.weights @ loss(some.actual, predictions))

        sums = np.zeros(len(self.folds))
        for fold, losses in rows.map_folds(total_loss, "validating"):
            sums[fold] += losses
        return sums[list(predictors)]

    def widened(self, array: np.ndarray) -> np.ndarray:
        """Coefficients, or a square matrix over them, with zeros for the columns left out."""
        return array if len(self.kept) == self._width else widened(array, self.kept, self._width)

    @property
    def _width(self) -> int:
        return len(self.folds[0].matrix) - 1
