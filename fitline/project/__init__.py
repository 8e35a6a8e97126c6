"""A project on disk: its paths, params.yaml, git and the command line."""
