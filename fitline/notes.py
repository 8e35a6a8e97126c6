"""A Note: a guess that was made, or something that an experienced analyst would notice.

The terminal may show a cell. A report goes to pull requests, and may not.
"""

import re

from msgspec import Struct


class Note(Struct, frozen=True, order=True):
    text: str
    without_cells: str = ""  # if the text has any

    @property
    def public(self) -> str:
        return self.without_cells or self.text


def public_place(where: str) -> str:
    """A folder such as region=West holds a cell too."""
    return re.sub(r"=[^/\\]*(?=[/\\])", "=…", where)
