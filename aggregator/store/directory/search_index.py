"""Keeping the full-text indexes in step with the listings.

A crawl only marks a site as unindexed: indexing many at once costs a fraction of doing it in
each site's own transaction. Every search catches up first, or else reads those sites itself.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from aggregator.models.post import Post
from aggregator.models.site import Site
from aggregator.store.db.database import Database, marks
from aggregator.store.db.driver import PLACE_BITS, SCOPES, Scope
from aggregator.store.directory import listings, posts
from aggregator.text.document import visible_text
from aggregator.text.search_terms import BREAK, row_of

_BATCH = 200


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
    entries: dict[Scope, dict[int, str]]
    """Rows of terms, by `entry_id`."""


class _Overtaken(Exception):
    """Another process has indexed some of these, perhaps in a newer state."""


def entry_id(site: int, place: int = 0) -> int:
    """`place` is that of a post."""
    return site << PLACE_BITS | place


def head_of(site: int, record: Site) -> Head:
    topics = row_of(labels=[keyword["word"] for keyword in record["keywords"]])
    title = row_of(f"{record['title']}\n{record['domain']}", record["title_words"])
    about = row_of(record["description"])
    return Head(site, int(record["starred"]), topics, title, about)


def post_rows(post: Post) -> tuple[str, str, str]:
    """Its title, tags and summary."""
    return row_of(post["title"]), row_of(labels=post["tags"]), row_of(post["summary"])


def is_behind(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM unindexed LIMIT 1"))


def catch_up(db: Database) -> None:
    """Index what has been marked so far. Workers may be marking more all the while."""
    last = db.value("SELECT max(id) FROM unindexed")
    query = "SELECT id, site FROM unindexed WHERE id <= ? ORDER BY id LIMIT ?"
    while last and (marked := db.rows(query, last, _BATCH)):
        with suppress(_Overtaken):
            _index(db, [mark for mark, _ in marked], list({site for _, site in marked}))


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
    written: defaultdict[int, dict[int, tuple[str, ...]]] = defaultdict(dict)
    for site, place, *row in db.rows(
        f"SELECT site, place, {posts.COLUMNS} FROM posts JOIN sites ON id = site"
        f" WHERE site IN ({marks(sites)}) ORDER BY site, place",
        *sites,
    ):
        written[site][entry_id(site, place)] = post_rows(posts.from_row(tuple(row)))
    return {
        site: _indexed(head_of(site, records[site]), visible_text(texts[site]), written[site])
        for site in sorted(records)
    }


def _indexed(head: Head, text: str, written: dict[int, tuple[str, ...]]) -> Indexed:
    in_head = BREAK.join([head.topics, head.title, head.about])
    whole = BREAK.join([in_head, *(title for title, *_ in written.values()), row_of(text)])
    entry = entry_id(head.site)
    of_posts = {post: BREAK.join(rows) for post, rows in written.items()}
    return Indexed(head, {"head": {entry: in_head}, "whole": {entry: whole}, "posts": of_posts})


def _index(db: Database, ids: list[int], sites: list[int]) -> None:
    shown = _read(db, sites).values()
    with db.transaction(lock_later=True):  # no crawl touches these rows
        if db.run(f"DELETE FROM unindexed WHERE id IN ({marks(ids)})", *ids) < len(ids):
            raise _Overtaken
        db.run(f"DELETE FROM searchable WHERE site IN ({marks(sites)})", *sites)
        for site in shown:
            _make_searchable(db, site.head)
        for scope in SCOPES:
            old = db.driver.indexed(scope, sites).items()
            new = {key: row for site in shown for key, row in site.entries[scope].items()}.items()
            db.driver.reindex(scope, sorted(old - new), sorted(new - old))


def _make_searchable(db: Database, head: Head) -> None:
    if not db.run(
        "INSERT INTO searchable (site, starred, topics, title, about)"
        " VALUES (?, ?, ?, ?, ?) ON CONFLICT (site) DO NOTHING",
        *head,
    ):
        raise _Overtaken
