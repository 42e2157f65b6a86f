"""Asking the full-text indexes what matches, among the sites that a reader has narrowed to."""

from collections.abc import Sequence

from aggregator.models.narrowing import Narrowing
from aggregator.store.db.database import Database, marks
from aggregator.store.db.driver import PLACE_BITS, Scope, Unwritable
from aggregator.store.directory import posts
from aggregator.store.directory.narrowing import condition
from aggregator.store.directory.search_index import Head, Indexed, catch_up, entry_id, unindexed
from aggregator.store.directory.visibility import SHOWN
from aggregator.text.search_query import Needle, occurrences

_PLACES = (1 << PLACE_BITS) - 1
_NEWEST_FIRST = "ORDER BY coalesce(posts.date, '') DESC, posts.site, posts.place"


class Matches:
    """Where the indexes can't be brought up to date, the sites that they lag on are read whole."""

    def __init__(self, db: Database, narrowing: Narrowing) -> None:
        self._db = db
        self._narrowed, self._values = condition(narrowing)
        self._behind: dict[int, Indexed] = {}
        self._is_behind = False
        try:
            catch_up(db)
        except Unwritable:
            self._is_behind = True
            query = f"SELECT site FROM unindexed JOIN listings USING (site) WHERE {self._narrowed}"
            wanted = {site for (site,) in db.rows(query, *self._values)}
            self._behind = {site: new for site, new in unindexed(db) if new and site in wanted}

    def has_label(self, label: str) -> bool:
        """Whether any site has this topic, however the search is narrowed."""
        found, values = self._found("head", [(label,)])
        return bool(self._db.value(f"SELECT 1 FROM {found} LIMIT 1", *values))

    def sites(self, scope: Scope, needles: Sequence[Needle], limit: int) -> list[int]:
        """In the order that they were found."""
        found, values = self._found(scope, needles)
        rows = self._db.rows(
            f"SELECT listings.site FROM {found} CROSS JOIN listings"
            f" WHERE listings.site = entry >> {PLACE_BITS} AND {self._narrowed}"
            " ORDER BY entry LIMIT ?",
            *(*values, *self._values, limit),
        )
        return [site for (site,) in rows]

    def posts(self, needles: Sequence[Needle], limit: int) -> list[tuple[int, int]]:
        """The site and place of each, the newest first."""
        found, values = self._found("posts", needles)
        rows = self._db.rows(
            f"SELECT posts.site, posts.place FROM {found} CROSS JOIN {posts.POSTS}"
            f" WHERE posts.site = entry >> {PLACE_BITS} AND posts.place = entry & {_PLACES}"
            f" AND {SHOWN} AND {self._narrowed} {_NEWEST_FIRST} LIMIT ?",
            *(*values, *self._values, limit),
        )
        return [(site, place) for site, place in rows]

    def filed(self, topic: str, limit: int) -> list[tuple[int, float]]:
        """The best sites under a topic, each with its score there."""
        rows = self._db.rows(
            "SELECT filings.site, score FROM filings CROSS JOIN listings"
            f" WHERE topic = ? AND listings.site = filings.site AND {self._narrowed}"
            " ORDER BY score DESC, filings.site LIMIT ?",
            *(topic, *self._values, limit),
        )
        return [(site, score) for site, score in rows]

    def heads(self, sites: Sequence[int]) -> list[Head]:
        query = f"SELECT {', '.join(Head._fields)} FROM searchable WHERE site IN ({marks(sites)})"
        stored = {row[0]: Head._make(row) for row in self._db.rows(query, *sites)}
        stored |= {site: self._behind[site].head for site in sites if site in self._behind}
        return list(stored.values())

    def whole_rows(self, sites: Sequence[int]) -> dict[int, str]:
        """All the terms of each."""
        with self._db.errors():
            rows = self._db.driver.indexed("whole", sites)
        for site in self._behind.keys() & sites:
            rows |= self._behind[site].entries["whole"]
        return {site: rows.get(entry_id(site), "") for site in sites}

    def _found(self, scope: Scope, needles: Sequence[Needle]) -> tuple[str, list[str]]:
        """A table with each matching `entry`, and the values of its placeholders."""
        query, values = self._db.driver.matching(scope, needles)
        if self._is_behind:
            query = (
                f"SELECT entry FROM ({query}) AS indexed"
                f" WHERE entry >> {PLACE_BITS} NOT IN (SELECT site FROM unindexed)"
            )
            if read := [
                f"({entry:d})"
                for site in self._behind.values()
                for entry, row in site.entries[scope].items()
                if all(occurrences(needle, row) for needle in needles)
            ]:
                query += f" UNION ALL SELECT * FROM (VALUES {', '.join(read)}) AS unindexed"
        return f"({query}) AS found", values
