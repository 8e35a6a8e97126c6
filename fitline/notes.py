"""A Note: a guess that was made, or something that an experienced analyst would notice.

The terminal may show a cell. A report goes to pull requests, and may not.
"""

import re

from msgspec import Struct


class Note(Struct, frozen=True):
    text: str
    without_cells: str = ""  # if the text has any

    @staticmethod
    def with_places(text: str) -> Note:
        """A note that names files or lines, and no cell."""
        return Note(text, public_place(text))

    @staticmethod
    def skipped(what: str, remedy: str) -> Note:
        """A note on lines or rows that a guess has left out of the table."""
        return Note.with_places(f"Skipped {what}. If they are data, {remedy}.")

    @property
    def public(self) -> str:
        return self.without_cells or self.text


def public_place(where: str) -> str:
    """A folder such as region=West holds a cell too."""
    return re.sub(r"=[^/\\]*(?=[/\\])", "=…", where)
