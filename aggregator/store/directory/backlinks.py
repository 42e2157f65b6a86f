"""Telling whether a site links back to a given blog."""

from aggregator.models.outcomes import Read
from aggregator.store.db.database import Database, marks
from aggregator.store.directory.moves import later_names, moves_query
from aggregator.urls import Url


class LinkBackTest:
    """It goes by a visit's own links, since the blog may be unknown to the crawl."""

    def __init__(self, db: Database, blog: Url) -> None:
        self._db = db
        names = [blog.likely_site, blog.exact_site, *later_names(db, blog.likely_site)]
        former = db.rows(
            f"{moves_query()} SELECT domain FROM moves JOIN sites ON id = origin"
            f" WHERE name IN ({marks(names)})",
            *names,
        )
        self._names = {*names, *(name for (name,) in former)}

    def passed_by(self, domain: str, read: Read) -> bool | None:
        """A comment is no link back. None for the blog itself, or if a page could not be read."""
        if domain in self._names:
            return None
        for url in read.links:
            if read.link_roles.get(url.likely_site) != "comment" and self._leads_to_the_blog(url):
                return True
        return None if read.missed_pages or read.wants_browser else False

    def _leads_to_the_blog(self, url: Url) -> bool:
        """A link to a post may look like one to a folder. A listed folder is another's."""
        if url.likely_site in self._names:
            return True
        listed = "SELECT 1 FROM sites JOIN listings ON site = id WHERE domain = ?"
        return any(map(url.belongs_to, self._names)) and not self._db.value(listed, url.likely_site)
