"""`terms: auto`: a search for curves, pairs and a logged target, on a sample of training rows."""

from fitline.normalise.search.steps import MOST_PLAIN_TERMS, search

__all__ = ["MOST_PLAIN_TERMS", "search"]
