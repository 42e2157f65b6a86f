"""Asking the full-text indexes what matches, among the sites that a reader has narrowed to."""

from collections.abc import Sequence

from aggregator.models.narrowing import Narrowing
from aggregator.store.db.database import Database
from aggregator.store.db.driver import Scope, Statement, Unwritable
from aggregator.store.db.entries import SITE_OF_ENTRY, site_entry, site_of
from aggregator.store.directory.narrowing import condition, needles_of
from aggregator.store.directory.search_index import Head, Indexed, catch_up, unindexed
from aggregator.text.search_query import Needle, labels_of, occurs


class Matches:
    """Where the indexes can't be brought up to date, the sites that they lag on are read whole."""

    def __init__(self, db: Database, narrowing: Narrowing) -> None:
        self._db = db
        self._narrowed, self._values = condition(narrowing)
        self._facets = needles_of(narrowing)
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
        return self._has_any("head", (label,))

    def sites(self, scope: Scope, needles: Sequence[Needle], limit: int) -> list[int]:
        """In the order that they were found."""
        return list(map(site_of, self._first(scope, needles, limit)))

    def posts(self, needles: Sequence[Needle], limit: int, after: int = -1) -> list[int]:
        """Their entries, and so the newest first."""
        return self._first("posts", needles, limit, after)

    def filed(self, topic: str, limit: int) -> list[tuple[int, float]]:
        """The best sites under a topic, each with its score there."""
        rows = self._db.rows(
            f"SELECT filings.site, score FROM filings {self._where('filings.site')} AND topic = ?"
            " ORDER BY score DESC, filings.site LIMIT ?",
            *(*self._values, topic, limit),
        )
        return [(site, score) for site, score in rows]

    def heads(self, sites: Sequence[int]) -> list[Head]:
        ids = ",".join(f"{site:d}" for site in sites) or "NULL"  # so many placeholders are slow
        query = f"SELECT {', '.join(Head._fields)} FROM searchable WHERE site IN ({ids})"
        stored = {row[0]: Head._make(row) for row in self._db.rows(query)}
        stored |= {site: self._behind[site].head for site in sites if site in self._behind}
        return list(stored.values())

    def whole_rows(self, sites: Sequence[int]) -> dict[int, str]:
        """All the terms of each."""
        with self._db.errors():
            rows = self._db.driver.indexed("whole", sites)
        for site in self._behind.keys() & sites:
            rows |= self._behind[site].entries["whole"]
        return {site: rows.get(site_entry(site), "") for site in sites}

    def _first(
        self, scope: Scope, needles: Sequence[Needle], limit: int, after: int = -1
    ) -> list[int]:
        """The lowest entries that match."""
        narrowed = self._where(SITE_OF_ENTRY)
        wanted = [*self._fewest(scope, needles), *self._facets]
        with self._db.errors():
            ranges = self._db.driver.matching_by_range(scope, wanted, after)
        entries: list[int] = []
        for found, values in map(self._current, ranges):
            query = f"SELECT entry FROM ({found}) AS found {narrowed} ORDER BY entry LIMIT ?"
            rows = self._db.rows(query, *values, *self._values, limit - len(entries))
            entries += [entry for (entry,) in rows]
            if len(entries) == limit:
                break
        entries += [entry for entry in self._unindexed(scope, needles) if entry > after]
        return sorted(entries)[:limit]

    def _fewest(self, scope: Scope, needles: Sequence[Needle]) -> list[Needle]:
        """Without those that another implies, since a text with 编程环境 has 编程."""
        kept = list(dict.fromkeys(map(_shortest, needles)))
        for needle in reversed(kept.copy()):  # words that were taken apart come last
            labels = labels_of(needle)
            rows = [f" {phrase} " for phrase in needle if phrase not in labels]
            others = [n for n in kept if n == needle or not all(occurs(n, row) for row in rows)]
            # A label has no spaces or marks, and so implies nothing.
            if needle in kept and others != kept and not self._has_any(scope, labels):
                kept = others
        return kept

    def _has_any(self, scope: Scope, needle: Needle) -> bool:
        found, values = self._current(self._db.driver.matching(scope, [needle]))
        is_indexed = self._db.value(f"SELECT 1 FROM ({found}) AS found LIMIT 1", *values)
        return bool(is_indexed or self._unindexed(scope, [needle]))

    def _where(self, site: str) -> str:
        """SQL that keeps the rows whose `site` is among those narrowed to."""
        if not self._values:
            return "WHERE 1 = 1"
        return f"CROSS JOIN listings WHERE listings.site = {site} AND {self._narrowed}"

    def _current(self, matching: Statement) -> Statement:
        """Without the entries that are out of date."""
        query, values = matching
        if self._is_behind:
            query = (
                f"SELECT entry FROM ({query}) AS indexed"
                f" WHERE {SITE_OF_ENTRY} NOT IN (SELECT site FROM unindexed)"
            )
        return query, values

    def _unindexed(self, scope: Scope, needles: Sequence[Needle]) -> list[int]:
        return [
            entry
            for site in self._behind.values()
            for entry, row in site.entries[scope].items()
            if all(occurs(needle, row) for needle in needles)
        ]


def _shortest(needle: Needle) -> Needle:
    """Without the phrases that hold another, since a text with 网络爬虫 has 爬虫."""
    phrases = dict.fromkeys(needle)
    return tuple(
        one
        for one in phrases
        if not any(f" {part} " in f" {one} " for part in phrases.keys() - {one})
    )
