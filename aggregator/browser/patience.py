"""When, and for how long, the requests of a page that is clicked or scrolled are tried again."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from aggregator.net.messages import Reply


class Patience(NamedTuple):
    trouble_with: Callable[[Reply], str]
    """What is wrong with an answer, if anything."""
    waits: Sequence[float]
    """The seconds before each new try."""
