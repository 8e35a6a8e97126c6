"""The stage that turns columns into terms, and condenses the training rows."""

from fitline.normalise.describe import describe
from fitline.normalise.entry import normalise
from fitline.normalise.params import NormaliseParams
from fitline.normalise.record import Prepared, Terms

__all__ = ["NormaliseParams", "Prepared", "Terms", "describe", "normalise"]
