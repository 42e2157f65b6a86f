"""Which of a site's own pages to read next."""

from enum import Enum, auto
from heapq import heappop, heappush
from typing import NamedTuple

from aggregator import limits
from aggregator.crawl.journal import Journal
from aggregator.crawl.likeness import gist, shape, without_tokens
from aggregator.crawl.links import Page
from aggregator.crawl.session_ids import SessionIds
from aggregator.crawl.traps import Traps
from aggregator.urls import Url

_LINKS_KEPT_PER_TRY = 10


class Worth(Enum):
    NEW = auto()
    NOTHING_NEW = auto()  # a copy or an empty date, but a page that the site points to
    NONE = auto()  # one of a row of those, which only its like lead to


class _Link(NamedTuple):
    """The least is read first."""

    is_doubtful: bool
    round_number: int
    number: int
    location: str
    found_on: str  # a shape


class Walk:
    """The home page's links first. Then each shape of address gets a page a round.

    A link from a page with nothing new is doubtful. It waits until no other is left, and is
    dropped once many of its shape in a row have led to nothing.
    """

    def __init__(self, home: Page, site: str, pages: int, journal: Journal) -> None:
        self._home, self._site = home.url, site
        self._traps = Traps(journal)
        self._session_ids = SessionIds(journal)
        self._links = journal.table("own links", dict[str, _Link](), _Link._make)
        self._taken = journal.table("taken", dict[str, int]())  # the number of each link
        self._counts = journal.table("counts", dict[str, int]())
        self._last_rounds = journal.table("last rounds", dict[str, int]())  # by shape
        self._in_vain = journal.table("in vain", dict[str, int]())  # by shape, in a row
        self._gave_a_copy = journal.table("gave a copy", dict[str, bool]())  # without tokens
        self._queue = sorted(self._links.values())
        # Broken links cost requests too, so they can't be tried without end.
        self._most_tries = 2 * pages + 100
        self._current = _Link(False, 0, 0, home.url.location, "")
        links = self._links_of(home.url, home)
        if not self._links:
            self._judge(home.url, home, links)
        for url in links[: self._most_tries]:
            if url.location not in self._links:
                self._put(url, is_doubtful=False, round_number=0, found_on=shape(home.url))

    def next_url(self) -> Url | None:
        while self._queue and self._tries_left:
            link = heappop(self._queue)
            if link != self._links[link.location] or link.number == self._taken.get(link.location):
                continue
            self._taken[link.location] = link.number
            path, mark, query = link.location.partition("?")
            url = self._home._replace(path=path, query=mark + query)
            if link.is_doubtful and self._has_run_dry(url):
                continue
            if (
                link.round_number
                and not link.is_doubtful
                and self._gave_a_copy.get(without_tokens(url))
            ):
                self._put(
                    url, is_doubtful=True, round_number=link.round_number, found_on=link.found_on
                )
                continue
            self._count("tries")
            self._current = link
            return self._session_ids.strip(url)
        return None

    def add(self, url: Url, page: Page) -> Worth:
        """Judge the page that the last `url` led to, and queue its links."""
        links, current, own_shape = self._links_of(url, page), self._current, shape(url)
        is_new = self._judge(url, page, links)
        for link in links:
            known = self._links.get(link.location)
            if known is None or (known.is_doubtful and is_new):
                self._queue_for_a_round(link, is_doubtful=not is_new, found_on=own_shape)
        if is_new:
            self._in_vain[own_shape] = self._in_vain[current.found_on] = 0
            return Worth.NEW
        if not current.is_doubtful:
            return Worth.NOTHING_NEW
        self._in_vain[own_shape] = self._in_vain.get(own_shape, 0) + 1
        return Worth.NONE if self._in_vain[own_shape] > 1 else Worth.NOTHING_NEW

    def _links_of(self, url: Url, page: Page) -> list[Url]:
        own = [link for link in dict.fromkeys(page.own_pages()) if link.belongs_to(self._site)]
        links = self._session_ids.strip_links(own, url)
        return self._traps.links_to_follow(page, links)

    def _judge(self, url: Url, page: Page, links: list[Url]) -> bool:
        """Whether it says anything new. A trap has new links of its own on every page."""
        said = gist(page)
        is_empty = self._traps.is_empty_date(url, said, links)
        is_copy = self._traps.is_copy(said)
        if (masked := without_tokens(url)) != url.location:
            self._gave_a_copy[masked] = is_copy
        return not (is_empty or is_copy)

    def _has_run_dry(self, url: Url) -> bool:
        in_vain = self._in_vain.get(shape(url), 0)
        return in_vain >= limits.PAGES_WITH_NOTHING_NEW or self._traps.has_run_dry(url)

    def _queue_for_a_round(self, url: Url, *, is_doubtful: bool, found_on: str) -> None:
        # Doubtful links have rounds of their own, or a trap would hold up the rest of its shape.
        line, now = f"{is_doubtful} {shape(url)}", self._current.round_number
        round_number = max(now, self._last_rounds.get(line, 0)) + 1
        has_room = len(self._links) < _LINKS_KEPT_PER_TRY * self._most_tries
        if has_room and round_number <= now + self._tries_left:
            self._last_rounds[line] = round_number
            self._put(url, is_doubtful=is_doubtful, round_number=round_number, found_on=found_on)

    def _put(self, url: Url, *, is_doubtful: bool, round_number: int, found_on: str) -> None:
        link = _Link(is_doubtful, round_number, self._count("links"), url.location, found_on)
        self._links[link.location] = link
        heappush(self._queue, link)

    def _count(self, name: str) -> int:
        self._counts[name] = self._counts.get(name, 0) + 1
        return self._counts[name]

    @property
    def _tries_left(self) -> int:
        return self._most_tries - self._counts.get("tries", 0)
