"""What is the same in every stage's process."""

from collections.abc import Callable, Iterable

from threadpoolctl import threadpool_limits

from fitline.errors import exit_on_mistake


def run(stage: Callable[[], Iterable[str]]) -> None:
    """Run a stage, and print the lines that it returns."""
    # BLAS gives other last bits with other thread counts. The parts supply the parallelism.
    with exit_on_mistake(), threadpool_limits(1):
        print(*stage(), sep="\n")
