"""Predictions, metrics and plots."""
