"""What training gives."""

from dataclasses import dataclass

import numpy as np

from fitline.algebra.descent import Descent
from fitline.algebra.problem import Problem
from fitline.model.file import ModelFile
from fitline.model.metrics import TrainMetrics


@dataclass(frozen=True)
class Solution:
    coefficients: np.ndarray  # of the centred terms
    descent: Descent | None = None  # that would solve the problem, whether or not it was used
    lr: float | None = None  # if it was
    steps: int = 0
    met_tolerance: bool = True
    converged: bool = True


@dataclass(frozen=True)
class Trained:
    model: ModelFile
    metrics: TrainMetrics
    problem: Problem
    solution: Solution
    scaled_weights: dict[str, float]  # by term
