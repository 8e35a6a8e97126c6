"""`terms: auto`: a search for curves, pairs and a response, on a sample of the training rows."""
