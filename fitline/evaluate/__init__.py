"""The stage that scores the model on the training and the test rows."""

from fitline.evaluate.entry import describe, evaluate
from fitline.evaluate.plots import plot_files

__all__ = ["describe", "evaluate", "plot_files"]
