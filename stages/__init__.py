"""The five stages. DVC runs each as `python -m stages.NAME`."""

from fitline.project import prepare_process

prepare_process()
