"""The remarks for a run's summary, which stay few however many lists it reads."""

import re
from collections import Counter

from aggregator.strings import plural

_MOST_KINDS = 8
_AT_MAX_PAGES = "Stopped at maxPages"
_PARTICULARS = re.compile(r"https?://\S+|\d+(?![\]\d])")


def stopped_at_max_pages(pages: int) -> str:
    return f"{_AT_MAX_PAGES} ({pages}). There may be more."


class Notes:
    """Of remarks that differ only in addresses and numbers, the first is kept."""

    def __init__(self) -> None:
        self._remarks: dict[str, str] = {}
        self._endings: dict[str, tuple[int, str]] = {}
        self._lists: Counter[str] = Counter()
        self.is_cut_short = False
        """Whether `maxPages` ended a list that may go on."""

    def add(self, *remarks: str) -> None:
        for remark in remarks:
            self.is_cut_short |= remark.startswith(_AT_MAX_PAGES)
            if len(self._remarks) < 4 * _MOST_KINDS:
                self._remarks.setdefault(_PARTICULARS.sub("", remark), remark)

    def add_ending(self, pages: int, ending: str) -> None:
        kind = _PARTICULARS.sub("", ending)
        if kind not in self._endings and len(self._endings) >= _MOST_KINDS:
            kind, ending = "", "other reasons"
        self._endings.setdefault(kind, (pages, ending))
        self._lists[kind] += 1

    def lines(self) -> list[str]:
        endings = [
            f"Paging ended after {plural(pages, 'page')}: {ending}."
            if self._lists.total() == 1
            else f"Paging ended in {plural(self._lists[kind], 'list')}: {ending}."
            for kind, (pages, ending) in self._endings.items()
        ]
        return [*self._remarks.values(), *endings]
