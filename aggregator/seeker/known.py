"""What earlier runs stored, and where a daily run can therefore stop."""

from collections.abc import Callable, Hashable, Mapping
from itertools import takewhile
from typing import NamedTuple

from aggregator import limits
from aggregator.seeker.harvest import Harvest


class Failures(NamedTuple):
    """What earlier runs failed to get. By default, nothing."""

    seeks_more: Callable[[str], bool] = lambda name: False
    """Whether to page on past known rows, for the input of that name."""
    has_failed: Callable[[Harvest], bool] = lambda row: False
    """Whether this failed row had failed before, and so says nothing about the site today."""
    mend: Callable[[str], None] = lambda address: None
    """Is told of each detail page and file that was read."""


class KnownRows:
    """Watches the pages of one list."""

    def __init__(self) -> None:
        self._previous: Mapping[Hashable, bool] = {}

    def end_at(self, page: Mapping[Hashable, bool]) -> bool:
        """Whether to stop after this page, given for each of its rows whether it is known.

        Pinned rows prove nothing: they are few, or stand first, or are on every page.
        """
        known = [is_known for row, is_known in page.items() if row not in self._previous]
        self._previous = page
        at_the_end = len(list(takewhile(bool, reversed(known))))
        if at_the_end == len(known):
            return bool(known)
        return at_the_end >= limits.LEAST_KNOWN_IN_A_ROW and 2 * at_the_end > len(known)
