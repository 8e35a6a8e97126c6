"""A user's mistake ends in one message and exit status 2."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class FitlineError(ValueError):
    """Something that the user can mend. The message says what, where and how."""


@contextmanager
def exit_on_mistake() -> Iterator[None]:
    try:
        yield
    except (FitlineError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        raise SystemExit(2) from None
