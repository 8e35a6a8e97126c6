"""Linear regression as a reproducible DVC pipeline."""

from importlib import import_module
from typing import TYPE_CHECKING

from fitline.errors import FitlineError
from fitline.version import __version__

if TYPE_CHECKING:
    from fitline.api import Model, fit

__all__ = ["FitlineError", "Model", "__version__", "fit"]


def __getattr__(name: str) -> object:
    # Imported on first use: every stage passes through this file, and few need all of it.
    if name in ("Model", "fit"):
        return getattr(import_module("fitline.api"), name)
    if name == "sklearn":
        return import_module("fitline.sklearn")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
