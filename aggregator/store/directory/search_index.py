"""Keeping the full-text indexes in step with the listings.

A crawl only marks a site as unindexed: indexing many at once costs a fraction of doing it in
each site's own transaction. Every search catches up first, or else reads those sites itself.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple
from uuid import uuid4

from aggregator.models.post import Post
from aggregator.models.site import Site
from aggregator.store.db.database import Database, marks
from aggregator.store.db.driver import SCOPES, Entries, Scope
from aggregator.store.db.entries import post_entry, site_entry
from aggregator.store.directory import listings
from aggregator.store.directory.narrowing import facets_of
from aggregator.text.document import visible_text
from aggregator.text.search_terms import BREAK, rows_of

_BATCH = 200
_EDITION = "search index edition"
_MOST_REPLACED = 0.5  # of the sites in an index, before it is compacted

_Written = tuple[str, list[str], str]
"""A post's title, tags and summary."""


class Head(NamedTuple):
    """A row of `searchable`. Its texts are rows of terms."""

    site: int
    starred: int
    topics: str
    title: str
    about: str


class Indexed(NamedTuple):
    """What the indexes are to have of a site."""

    head: Head
    entries: dict[Scope, Entries]


class _Overtaken(Exception):
    """Another process has indexed some of these, perhaps in a newer state."""


def head_of(site: int, record: Site) -> Head:
    return Head(site, int(record["starred"]), *rows_of(_head_texts(record)))


def _head_texts(record: Site) -> list[tuple[str, Sequence[str]]]:
    return [
        ("", [keyword["word"] for keyword in record["keywords"]]),
        (f"{record['title']}\n{record['domain']}", record["title_words"]),
        (record["description"], []),
    ]


def post_rows(post: Post) -> tuple[str, str, str]:
    """Its title, tags and summary."""
    title, tags, summary = rows_of([(post["title"], []), ("", post["tags"]), (post["summary"], [])])
    return title, tags, summary


def backlog(db: Database) -> int:
    """How many changes to sites are yet to be indexed."""
    return int(db.value("SELECT count(*) FROM unindexed"))


def edition(db: Database) -> str | None:
    """A name that changes whenever a site is indexed or dropped. None while some wait for that."""
    return None if db.value("SELECT 1 FROM unindexed LIMIT 1") else db.fact(_EDITION)


def catch_up(db: Database) -> None:
    """Index what has been marked so far. Workers may be marking more all the while."""
    last = db.value("SELECT max(id) FROM unindexed")
    query = "SELECT id, site FROM unindexed WHERE id <= ? ORDER BY id LIMIT ?"
    while last and (marked := db.rows(query, last, _BATCH)):
        with suppress(_Overtaken):
            _index(db, [mark for mark, _ in marked], list({site for _, site in marked}))
    if last:
        with db.errors():
            db.driver.tidy()


def unindexed(db: Database) -> Iterator[tuple[int, Indexed | None]]:
    """The sites of which the indexes are out of date, each with what they are to have of it."""
    marked = [site for (site,) in db.rows("SELECT DISTINCT site FROM unindexed ORDER BY site")]
    for start in range(0, len(marked), _BATCH):
        sites = marked[start : start + _BATCH]
        shown = _read(db, sites)
        yield from ((site, shown.get(site)) for site in sites)


def _read(db: Database, sites: Sequence[int]) -> dict[int, Indexed]:
    """Those that are shown."""
    records = listings.records_of(db, sites, with_hidden=False)
    texts = listings.passages_of(db, sites)
    written: defaultdict[int, dict[int, _Written]] = defaultdict(dict)
    for site, place, day, title, tags, summary in db.rows(
        "SELECT site, place, date, title, tags, summary FROM posts"
        f" WHERE site IN ({marks(sites)}) ORDER BY site, place",
        *sites,
    ):
        written[site][post_entry(site, place, day)] = title, json.loads(tags), summary
    return {
        site: _indexed(site, records[site], visible_text(texts[site]), written[site])
        for site in sorted(records)
    }


def _indexed(site: int, record: Site, text: str, written: dict[int, _Written]) -> Indexed:
    texts = [*_head_texts(record), (text, [])]
    for title, tags, summary in written.values():
        texts += [(title, []), ("", tags), (summary, [])]
    topics, name, about, in_text, *rows = rows_of(texts)
    titles = rows[::3]
    facets = facets_of(record)
    posts = (BREAK.join([*own, facets]) for own in zip(titles, rows[1::3], rows[2::3], strict=True))
    in_head = BREAK.join([topics, name, about, facets])
    return Indexed(
        Head(site, int(record["starred"]), topics, name, about),
        {
            "head": {site_entry(site): in_head},
            "whole": {site_entry(site): BREAK.join([in_head, *titles, in_text])},
            "posts": dict(zip(written, posts, strict=True)),
        },
    )


def _index(db: Database, ids: list[int], sites: list[int]) -> None:
    shown = _read(db, sites).values()
    with db.transaction(lock_later=True):  # no crawl touches these rows
        if db.run(f"DELETE FROM unindexed WHERE id IN ({marks(ids)})", *ids) < len(ids):
            raise _Overtaken
        db.run(f"DELETE FROM searchable WHERE site IN ({marks(sites)})", *sites)
        for site in shown:
            _make_searchable(db, site.head)
        for scope in SCOPES:
            entries = {key: row for site in shown for key, row in site.entries[scope].items()}
            if replaced := db.driver.reindex(scope, sites, entries):
                _compact_if_due(db, scope, replaced)
        db.set_fact(_EDITION, uuid4().hex)


def _compact_if_due(db: Database, scope: Scope, replaced: int) -> None:
    fact = f"replaced in {scope}"
    replaced += int(db.fact(fact) or 0)
    if replaced > _MOST_REPLACED * db.value("SELECT count(*) FROM searchable"):
        db.driver.compact(scope)
        replaced = 0
    db.set_fact(fact, str(replaced))


def _make_searchable(db: Database, head: Head) -> None:
    if not db.run(
        "INSERT INTO searchable (site, starred, topics, title, about)"
        " VALUES (?, ?, ?, ?, ?) ON CONFLICT (site) DO NOTHING",
        *head,
    ):
        raise _Overtaken
