"""Polars, imported on first use: a stage that reads only plain numbers would mostly wait for it."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["pl"]


class _Polars:
    def __getattr__(self, name: str) -> object:
        value = vars(self)[name] = getattr(import_module("polars"), name)
        return value


if TYPE_CHECKING:
    import polars as pl
else:
    pl = _Polars()
