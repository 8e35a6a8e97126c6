"""From columns to the terms of the model."""
