"""Linear regression as a reproducible DVC pipeline."""

from typing import TYPE_CHECKING

from fitline.errors import FitlineError

if TYPE_CHECKING:
    from fitline.api import Model

__all__ = ["FitlineError", "Model"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # Imported on first use: every stage passes through this file, and few need Polars.
    if name == "Model":
        from fitline.api import Model

        return Model
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
