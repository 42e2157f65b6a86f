"""Keeping the full-text index in step with the listings.

A crawl only marks a site as unindexed: indexing many at once costs a fraction of doing it in
each site's own transaction. Every search catches up first, or else reads those sites itself.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from aggregator.models.site import Site
from aggregator.store.db.database import Database, marks
from aggregator.store.directory import listings
from aggregator.text.document import visible_text
from aggregator.text.search_terms import fold, index_terms

_BATCH = 200


class Head(NamedTuple):
    """A row of `searchable`."""

    site: int
    starred: int
    topics: str
    title: str
    about: str


class _Overtaken(Exception):
    """Another process has indexed some of these, perhaps in a newer state."""


def is_behind(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM unindexed LIMIT 1"))


def catch_up(db: Database) -> None:
    """Index what has been marked so far. Workers may be marking more all the while."""
    last = db.value("SELECT max(id) FROM unindexed")
    query = "SELECT id, site FROM unindexed WHERE id <= ? ORDER BY id LIMIT ?"
    while last and (marked := db.rows(query, last, _BATCH)):
        with suppress(_Overtaken):
            _index(db, [mark for mark, _ in marked], list({site for _, site in marked}))


def unindexed(db: Database) -> Iterator[tuple[int, Head | None]]:
    """The sites of which the index is out of date, each with its row if it is to have one."""
    marked = [site for (site,) in db.rows("SELECT DISTINCT site FROM unindexed ORDER BY site")]
    for start in range(0, len(marked), _BATCH):
        sites = marked[start : start + _BATCH]
        records = listings.records_of(db, sites, with_hidden=False)
        for site in sites:
            yield site, _head(site, records[site]) if site in records else None


def _index(db: Database, ids: list[int], sites: list[int]) -> None:
    records = listings.records_of(db, sites, with_hidden=False)
    texts = listings.passages_of(db, sites)
    entries = [_entry(site, records[site], visible_text(texts[site])) for site in sorted(records)]
    with db.transaction(lock_later=True):  # no crawl touches these rows
        if db.run(f"DELETE FROM unindexed WHERE id IN ({marks(ids)})", *ids) < len(ids):
            raise _Overtaken
        db.run(f"DELETE FROM searchable WHERE site IN ({marks(sites)})", *sites)
        # Every other statement comes first: SQLite writes its index out anew after each of them.
        made = [_make_searchable(db, row) for row, _, _ in entries]
        for entry, (_, head, whole) in zip(made, entries, strict=True):
            db.driver.index(entry, head, whole)


def _make_searchable(db: Database, row: Head) -> int:
    entry: int | None = db.value(
        "INSERT INTO searchable (site, starred, topics, title, about)"
        " VALUES (?, ?, ?, ?, ?) ON CONFLICT (site) DO NOTHING RETURNING id",
        *row,
    )
    if entry is None:
        raise _Overtaken
    return entry


def _head(site: int, record: Site) -> Head:
    topics = fold("".join(f"\n{keyword['word']}" for keyword in record["keywords"])) + "\n"
    title = fold(f"{record['title']}\n{record['domain']}")
    about = fold(f"{record['note']}\n{record['description']}")
    return Head(site, int(record["starred"]), topics, title, about)


def _entry(site: int, record: Site, text: str) -> tuple[Head, str, str]:
    row = _head(site, record)
    head = index_terms(f"{row.topics}{row.title}\n{row.about}")
    return row, head, f"{head} {index_terms(fold(text))}"
