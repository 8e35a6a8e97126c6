"""What a column or a pair adds to a prediction, and the terms that make it up."""
