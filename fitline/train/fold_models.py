"""The models of cross-validation, each applied to the rows of the fold that it never saw."""

import numpy as np

from fitline.algebra.block import Block, Leverage
from fitline.effects.matrix import DesignMatrix
from fitline.fitting.rows import Observations
from fitline.split.keys import FOLDS
from fitline.train.fitted import Fitted

ROWS_A_TERM = 1.5  # with fewer, a fold's leverages say little about the whole fit's


class FoldModels:
    """For each fold, the model that is to predict it."""

    def __init__(self, fitted: Fitted, matrix: DesignMatrix) -> None:
        regression = fitted.regression
        self.matrix, self.response = matrix, fitted.response
        self.exists = np.zeros(FOLDS, bool)  # nothing predicts an ordered split's first fold
        self.is_typical = np.zeros(FOLDS, bool)  # its errors can stand for those of the whole fit
        self.trained_shares = np.zeros(FOLDS)  # of the training rows, that its model saw
        self._design = fitted.terms.design
        self._coefficients = np.zeros((FOLDS + 1, matrix.width))  # the last are the whole fit's
        self._coefficients[-1] = regression.widened(regression.problem.optimum)
        self._leverages: dict[int, Leverage] = {}
        enough_rows = ROWS_A_TERM * regression.problem.used_freedom
        for fit in regression.fold_fits:
            fold = fit.trial.fold
            self.exists[fold] = True
            self.is_typical[fold] = fit.root is None or fit.trial.training_rows >= enough_rows
            self.trained_shares[fold] = fit.trial.training_rows / regression.problem.rows
            self._coefficients[fold] = fit.coefficients
            if fit.root is not None and self.is_typical[fold]:
                self._leverages[fold] = Leverage(fit.root, matrix.is_sparse)

    def fits(self, block: Block, rows: Observations) -> np.ndarray:
        """Each row's fit under the model of its own fold. The whole fit keeps it in bounds."""
        by_every_model = block.mapped(self._coefficients).columns
        own = np.take_along_axis(by_every_model, rows.folds[None], axis=0)[0]
        null_fit = self._design.null_fit(rows.inputs)
        return self.response.fold_fit(whole=by_every_model[-1] + null_fit, solved=own + null_fit)

    def leverages(self, block: Block, folds: np.ndarray) -> np.ndarray:
        """Each row's leverage, or 0 if the intervals use none."""
        found = np.zeros(len(folds))
        for fold, leverage in self._leverages.items():
            own = np.flatnonzero(folds == fold)
            found[own] = leverage(block.take(own))[0]
        return found
