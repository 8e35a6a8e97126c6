"""A trained model: its file, and applying it to new rows."""
