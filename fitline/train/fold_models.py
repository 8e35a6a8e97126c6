"""The models of cross-validation, each applied to the rows of the fold that it never saw."""

import numpy as np

from fitline.algebra.block import Block, Leverage
from fitline.effects.matrix import DesignMatrix
from fitline.split.keys import FOLDS
from fitline.train.regression import Regression

ROWS_A_TERM = 1.5  # with fewer, a fold's leverages say little about the whole fit's


class FoldModels:
    """For each fold, the model that is to predict it."""

    def __init__(self, regression: Regression, matrix: DesignMatrix) -> None:
        self.exists = np.zeros(FOLDS, bool)  # nothing predicts an ordered split's first fold
        self.is_typical = np.zeros(FOLDS, bool)  # its errors can stand for those of the whole fit
        self._coefficients = np.zeros((FOLDS, matrix.width))
        self._leverages: dict[int, Leverage] = {}
        enough_rows = ROWS_A_TERM * regression.problem.used_freedom
        for fit in regression.fold_fits:
            fold = fit.trial.fold
            self.exists[fold] = True
            self.is_typical[fold] = fit.root is None or fit.trial.training_rows >= enough_rows
            self._coefficients[fold] = fit.coefficients
            if fit.root is not None and self.is_typical[fold]:
                self._leverages[fold] = Leverage(fit.root, matrix.is_sparse)

    def fits(self, block: Block, folds: np.ndarray) -> np.ndarray:
        """What the terms add to each row's fit. `folds` has each row's own."""
        by_every_model = block.mapped(self._coefficients).columns
        return np.take_along_axis(by_every_model, folds[None], axis=0)[0]

    def leverages(self, block: Block, folds: np.ndarray) -> np.ndarray:
        """Each row's leverage, or 0 if the intervals use none."""
        found = np.zeros(len(folds))
        for fold, leverage in self._leverages.items():
            own = np.flatnonzero(folds == fold)
            found[own] = leverage(block.take(own))[0]
        return found
