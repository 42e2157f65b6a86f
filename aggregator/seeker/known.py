"""Where a daily run can stop: at the rows that an earlier one stored."""

from collections.abc import Hashable, Mapping
from itertools import takewhile

from aggregator import limits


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
