"""A user's mistake ends in one message."""


class FitlineError(ValueError):
    """Something that the user can mend. The message says what, where and how."""
