"""Forward selection by the evidence: what would a fit gain from one more prior?"""

import numpy as np

from fitline.algebra.evidence import Prior
from fitline.algebra.triangle import cholesky, inverse

RATIOS = np.geomspace(1e-3, 1e4, 15)[:, None]  # to try: a prior's variance over its estimate's
FLAT = 1e-6  # the curvature of columns that the model explains already
ROUNDING = 1e-12  # the least share of the RSS that a fit is taken to leave


class Selection:
    """A model that starts with the intercept alone. `gram` is that of [1 X y]."""

    def __init__(self, gram: np.ndarray, rows: int, priors: list[Prior]) -> None:
        self._rows = rows
        self._gram = gram = gram - np.outer(gram[0], gram[0] / gram[0, 0])
        # In the new coordinates each prior is a plain ridge, and all are of one size.
        for prior in priors:
            own, whitening = prior.columns, inverse(cholesky(prior.roughness))
            size = np.sum(gram[np.ix_(own, own)] @ whitening * whitening)
            whitening /= np.sqrt(size) if size > 0 else 1
            gram[:, own] = gram[:, own] @ whitening
            gram[own] = whitening.T @ gram[own]

    def gain(self, columns: np.ndarray) -> tuple[float, float]:
        """The most log evidence that one prior on these columns gains, and its penalty."""
        rss = self._gram[-1, -1]
        if not len(columns) or rss <= 0:
            return 0.0, 1.0
        curvatures, axes = np.linalg.eigh(self._gram[np.ix_(columns, columns)])
        curvatures, moments = curvatures.clip(0), self._gram[-1, columns] @ axes
        penalties = max(curvatures[-1], FLAT) / RATIOS
        explained = np.sum(moments**2 / (curvatures + penalties), axis=1)
        fit = -(self._rows - 1) * np.log((1 - explained / rss).clip(ROUNDING))
        gains = (fit - np.log1p(curvatures / penalties).sum(axis=1)) / 2
        return float(gains.max()), float(penalties[gains.argmax(), 0])

    def add(self, columns: np.ndarray, penalty: float) -> None:
        """Leaves in the Gram matrix what these columns don't explain."""
        own = self._gram[columns]
        ridge = own[:, columns] + penalty * np.eye(len(columns))
        self._gram -= own.T @ np.linalg.solve(ridge, own)
