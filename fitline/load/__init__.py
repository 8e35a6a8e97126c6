"""The stage that reads a user's file into typed parts."""

from fitline.load.entry import describe, load
from fitline.load.params import LoadParams

__all__ = ["LoadParams", "describe", "load"]
