"""What a directory says of itself."""

from typing import NamedTuple


class Masthead(NamedTuple):
    """Each part is empty unless its keeper has set it."""

    title: str = ""
    about: str = ""
    url: str = ""
    """Where the static site is published, ending in a slash."""
