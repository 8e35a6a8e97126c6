"""The stage that says which rows are for testing, and each training row's fold."""

from fitline.split.dataset import Dataset, Split
from fitline.split.entry import describe, split
from fitline.split.params import SplitParams

__all__ = ["Dataset", "Split", "SplitParams", "describe", "split"]
