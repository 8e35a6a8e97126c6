"""The stage that reads a user's file into typed parts."""

from fitline.load.entry import LoadParams, describe, load

__all__ = ["LoadParams", "describe", "load"]
