"""Gradient descent, with every step in closed form.

The plain loop, on scaled terms X and a scaled target y, is:

    repeat at most max_itr times:
        g = Xᵀ(Xw − y) / n + l2 · w
        stop if max|g| < tolerance
        w = w − lr · g

The loss is a bowl, ½|Aw − b|². Along each of its axes (A's singular vectors) the gradient is
the curvature λ times the distance from the bottom, so a step multiplies it by 1 − lr·λ, and
t steps by (1 − lr·λ)ᵗ. That gives any step of the loop without taking the ones before it.
docs/how-it-works.md goes through this slowly.
"""

from typing import NamedTuple

import numpy as np

NO_CAP = 10**18
WATCHED = 32  # components of the gradient; the others are looked at only once these are small


class Bowl(NamedTuple):
    """The shape of the loss, with a curvature along each of its axes."""

    axes: np.ndarray  # one a column; an axis along which the loss is flat may be absent
    curvature: np.ndarray  # the steepest first
    moments: np.ndarray  # Aᵀb along each axis; the bottom lies at moments / curvature


def bowl(a: np.ndarray, b: np.ndarray, lift: float = 0) -> Bowl:
    """`lift` is the least that the caller will add to every curvature."""
    filled = a.any(axis=1)
    a, b = a[filled], b[filled]
    if 200 < a.shape[1] < 2 * len(a):  # three times as quick, but blind to a nearly flat axis
        curvature, axes = np.linalg.eigh(a.T @ a)
        if curvature[0] + lift > 1e-9 * curvature[-1]:
            axes = np.ascontiguousarray(axes[:, ::-1])
            return Bowl(axes, curvature[::-1].clip(0), b @ a @ axes)
    left, singular, right = np.linalg.svd(a, full_matrices=False)
    return Bowl(right.T, singular**2, singular * (b @ left))


class Descent:
    def __init__(self, bowl: Bowl, initial_weight: float) -> None:
        self.axes, self.curvature = bowl.axes, bowl.curvature
        self.start = np.full(len(self.axes), initial_weight)
        self.slope = self.curvature * (self.start @ self.axes) - bowl.moments  # at the start
        self.lr_limit = float(2 / self.curvature[0])  # where 1 − lr·λ reaches −1

    def weights(self, lr: float, steps: int) -> np.ndarray:
        """The start, less lr times the sum of the gradients so far: a geometric series."""
        rate = lr * self.curvature
        _, gone = _decay(rate, steps)
        series = np.divide(gone, rate, out=np.full_like(rate, steps), where=rate > 0)
        return self.start - self.axes @ (lr * self.slope * series)

    def gradient(self, lr: float, steps: int) -> np.ndarray:
        left, _ = _decay(lr * self.curvature, steps)
        return self.axes @ (self.slope * left)

    def stopping_step(self, lr: float, tolerance: float, max_itr: int | None) -> int:
        """The first step at which the gradient meets the tolerance, or the cap."""
        stop = NO_CAP if max_itr is None else min(max_itr, NO_CAP)
        # A large lr flips the gradient's sign at each step, so look at even and odd steps apart.
        for first in (0, 1):
            stop = self._search(lr, tolerance, first, stop)
        return stop

    def _search(self, lr: float, tolerance: float, step: int, cap: int) -> int:
        while step < cap:
            sizes = np.abs(self.gradient(lr, step))
            if sizes.max() < tolerance:
                return step
            largest = self.axes[np.argsort(sizes)[-WATCHED:]]
            step = max(self._skip(largest, lr, tolerance, step, cap), step + 2)
        return cap

    def _skip(self, axes: np.ndarray, lr: float, tolerance: float, step: int, cap: int) -> int:
        """To the first step at which these components meet the tolerance."""
        rate, spread = lr * self.curvature, np.abs(axes)
        while step < cap:
            slope = self.slope * _decay(rate, step)[0]
            excess = np.abs(axes @ slope) - tolerance
            if (excess < 0).all():
                break
            # Slopes only shrink, so no later pair of steps changes a component by more than this.
            change = spread @ (np.abs(slope) * rate * (2 - rate))
            with np.errstate(all="ignore"):
                pairs = np.where(change > 0, excess / change, np.inf)[excess >= 0].max()
            step += 2 * int(np.clip(pairs, 1 + step * 1e-15, cap))
        return step


def _decay(rate: np.ndarray, steps: int) -> tuple[np.ndarray, np.ndarray]:
    """(1 − rate)ᵗ and 1 − (1 − rate)ᵗ, each accurate even when it is tiny."""
    if steps == 0:
        return np.ones_like(rate), np.zeros_like(rate)
    with np.errstate(divide="ignore"):
        exponent = float(steps) * np.log1p(-np.minimum(rate, 2 - rate))
    size = np.exp(exponent)
    flipped = (rate > 1) & (steps % 2 == 1)
    return np.where(flipped, -size, size), np.where(flipped, 1 + size, -np.expm1(exponent))
