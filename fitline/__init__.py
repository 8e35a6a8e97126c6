"""Linear regression as a reproducible DVC pipeline."""

from importlib import import_module

from fitline.errors import FitlineError
from fitline.version import __version__
lazy from fitline.api import Model, fit  # every stage passes through here, and few need these

__all__ = ["FitlineError", "Model", "__version__", "fit"]


def __getattr__(name: str) -> object:
    if name == "sklearn":
        return import_module("fitline.sklearn")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
