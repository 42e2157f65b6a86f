"""Which of a site's own pages to read next."""

from enum import Enum, auto

from aggregator.crawl.journal import Journal
from aggregator.crawl.links import Page
from aggregator.crawl.session_ids import SessionIds
from aggregator.crawl.traps import Traps, is_dated
from aggregator.urls import Url


class Worth(Enum):
    NEW = auto()
    NOTHING_NEW = auto()  # a copy or an empty date, but a page that the site points to
    NONE = auto()  # an empty date that only other dates lead to


class Walk:
    """Breadth first, and out of traps."""

    def __init__(self, home: Page, pages: int, journal: Journal) -> None:
        self._home = home.url
        self._traps = Traps(journal)
        self._session_ids = SessionIds(journal)
        # For each location met, whether it is a date that was found on the page of a date.
        self._found = journal.table("found", dict[str, bool]())
        self._place = journal.table("place", dict[str, int]())
        self._order = list(self._found)
        # Broken links cost requests too, so they can't be tried without end.
        self._most_tries = 2 * pages + 100
        self.add(home.url, home)

    def next_url(self) -> Url | None:
        while (index := self._place.get("next", 0)) < len(self._order) and self._tries_left:
            self._place["next"] = index + 1
            path, mark, query = self._order[index].partition("?")
            url = self._home._replace(path=path, query=mark + query)
            if not (self._found[url.location] and self._traps.has_run_dry(url)):
                self._place["tries"] = self._place.get("tries", 0) + 1
                return self._session_ids.strip(url)
        return None

    def add(self, url: Url, page: Page) -> Worth:
        """Queue the links of the page that `url` led to, and judge it."""
        links = self._session_ids.strip_links(list(dict.fromkeys(page.own_pages())), url)
        links = self._traps.links_to_follow(page, links)
        is_empty = self._traps.is_empty_date(url, page, links)
        is_copy = self._traps.is_copy(page, links)
        is_on_date = url != self._home and is_dated(self._session_ids.strip(page.url))
        room = self._tries_left - (len(self._order) - self._place.get("next", 0))
        for link in links:
            is_from_date = is_on_date and is_dated(link)
            if link.location not in self._found and room > 0:
                room -= 1
                self._order.append(link.location)
                self._found[link.location] = is_from_date
            elif self._found.get(link.location) and not is_from_date:
                self._found[link.location] = False
        if is_empty and self._found.get(url.location):
            return Worth.NONE
        return Worth.NOTHING_NEW if is_empty or is_copy else Worth.NEW

    @property
    def _tries_left(self) -> int:
        return self._most_tries - self._place.get("tries", 0)
