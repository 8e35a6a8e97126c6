"""What the search and `train` share: the response, the training rows, and cross-validation."""
