"""A trained model, applied to new rows."""
