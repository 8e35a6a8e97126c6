"""The stored rows, and which of them are for training."""
