"""Which rows are for training."""
