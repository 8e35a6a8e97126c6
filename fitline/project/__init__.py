"""A project on disk: its paths, params.yaml, git, and the command line."""

from fitline.project.process import prepare_process

__all__ = ["prepare_process"]
