"""The five stages. DVC runs each as `python -m stages.NAME`."""
