"""A trained model: its file, and applying it to new rows."""

from fitline.model.formats import open_model

__all__ = ["open_model"]
