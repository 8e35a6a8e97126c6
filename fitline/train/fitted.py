"""A regression that has been solved, as the checks after it need it."""

from dataclasses import dataclass

from fitline.fitting.response import Response
from fitline.fitting.search.optimism import Optimism
from fitline.normalise.record import Terms
from fitline.train.params import Errors
from fitline.train.regression import Regression
from fitline.train.solvers import Solution


@dataclass(frozen=True)
class Fitted:
    terms: Terms
    regression: Regression
    solution: Solution
    response: Response  # with the mean correction of the optimum
    errors: Errors  # the kind of standard errors that is asked for

    @property
    def optimism(self) -> Optimism | None:
        """There is one if the terms were searched for."""
        searched = self.terms.prepared.searched
        return searched.optimism if searched else None

    @property
    def needs_calibration(self) -> bool:
        """Whether its kind of interval uses held-out residuals."""
        if self.response.interval == "residuals":
            return self.errors != "classical" or self.optimism is not None
        return self.response.interval == "variance"
