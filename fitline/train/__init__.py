"""The stage that fits the model."""

from fitline.train.describe import describe
from fitline.train.entry import train
from fitline.train.params import TrainParams
from fitline.train.plots import plot_data

__all__ = ["TrainParams", "describe", "plot_data", "train"]
