"""Comparing the workspace with another revision."""
