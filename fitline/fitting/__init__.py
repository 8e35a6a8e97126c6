"""From triangles to a model. Nothing here reads a row or a file."""
