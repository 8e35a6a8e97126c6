"""A table of parts, what its cells mean, and passes over it."""
