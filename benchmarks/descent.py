"""Prints the seconds that 5,000,000 steps on Boston take: fitline's, then a NumPy loop's."""

import time

import numpy as np

from fitline.algebra.descent import Descent, descend
from fitline.effects.design import Prepared
from fitline.params import TrainParams
from fitline.project import paths
from fitline.project.files import read_json
from fitline.train.pose import pose

PARAMS = TrainParams(lr=1e-6, tolerance=1e-10, max_itr=5_000_000)

prepared, folds = read_json(paths.PREPARED, Prepared), np.load(paths.TRIANGLES)
start = time.perf_counter()
problem = pose(prepared, folds, 0.0)[0].problem
solution = descend(problem, Descent(problem, 1.0), PARAMS)
fast = time.perf_counter() - start

rows = np.loadtxt("data/raw/housing.txt", skiprows=1)
rows = rows[np.argsort(np.random.PCG64(42).random_raw(506))[:404]]
rows = (rows - rows.mean(axis=0)) / rows.std(axis=0)
x, y, weights = np.column_stack([np.ones(404), rows[:, :-1]]), rows[:, -1].copy(), np.ones(14)
start = time.perf_counter()
for _ in range(5_000_000):
    gradient = x.T @ (x @ weights - y) / 404
    if np.abs(gradient).max() < PARAMS.tolerance:
        break
    weights -= 1e-6 * gradient
slow = time.perf_counter() - start

assert solution.steps == 5_000_000
np.testing.assert_allclose(solution.coefficients, problem.unscaled(weights), rtol=1e-6)
print(fast, slow)
