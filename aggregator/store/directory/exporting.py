"""The whole directory at once, without its hidden sites."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter

from aggregator.models.post import Post
from aggregator.models.site import Site
from aggregator.store.db.database import Database, Row, marks
from aggregator.store.directory import listings, posts
from aggregator.store.directory.moves import moves_query
from aggregator.store.directory.topics import Topic
from aggregator.store.directory.visibility import SHOWN
from aggregator.text.document import visible_text


@contextmanager
def snapshot(db: Database) -> Iterator[None]:
    """Reads that agree with each other while a crawl goes on, and don't hold it up."""
    db.run("BEGIN")
    try:
        yield
    finally:
        db.run("ROLLBACK")


def has_listings(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM listings LIMIT 1"))


def accounted_for(db: Database, domains: Sequence[str]) -> int:
    """How many of `domains` are listed, or have a reason not to be."""
    return int(
        db.value(
            f"SELECT count(*) FROM sites WHERE domain IN ({marks(domains)})"
            " AND (reason IS NOT NULL OR moved_to IS NOT NULL OR state = 'excluded'"
            " OR (state <> 'done' AND at IS NOT NULL)"  # visited, and taken back into the queue
            " OR EXISTS (SELECT 1 FROM listings WHERE site = id))",
            *domains,
        )
    )


def mark_stale(db: Database, topics: Iterable[str]) -> None:
    db.run_many("INSERT INTO stale_topics (topic) VALUES (?)", [(topic,) for topic in topics])


def sound_records(db: Database) -> Iterator[Site]:
    """Raises TypeError at one whose stored JSON is valid, but is not what was stored."""
    return map(checked, listings.records(db))


def checked(record: Site) -> Site:
    words = (record["title_words"], record["links"], record["feeds"], record["subjects"])
    if not all(isinstance(value, list) for value in (record["keywords"], *words)):
        raise TypeError("a list was expected")
    if not all(isinstance(keyword["word"], str) for keyword in record["keywords"]):
        raise TypeError("a keyword was expected")
    return record


def current_topics(db: Database) -> Iterator[Topic]:
    """From the filings, since the table of topics is only as new as the Markdown."""
    rows = db.stream(
        "SELECT topic, count(*), word FROM filings GROUP BY topic, word ORDER BY topic"
    )
    for key, group in groupby(rows, itemgetter(0)):
        spellings = [row[1:] for row in group]
        yield Topic(key, max(spellings)[1], sum(sites for sites, _ in spellings))


def links(db: Database) -> Iterator[Row]:
    """Pairs of domains. A link to a site that has moved is a link to its new home."""
    return db.stream(
        f"{moves_query()}, followed (source, target) AS ("
        "  SELECT source, target FROM links"
        "  UNION SELECT source, id FROM moves JOIN links ON target = origin"
        "  JOIN sites ON domain = name"
        ") SELECT here.domain, there.domain FROM followed"
        " JOIN sites AS here ON here.id = source JOIN sites AS there ON there.id = target"
        f" WHERE source <> target AND {_is_shown('source')} AND {_is_shown('target')}"
        " ORDER BY source, target"
    )


def _is_shown(column: str) -> str:
    return (
        "EXISTS (SELECT 1 FROM listings LEFT JOIN curation USING (site)"
        f" WHERE site = {column} AND {SHOWN})"
    )


def records_with_text(db: Database) -> Iterator[tuple[Site, str]]:
    for site, record in _records_by_id(db):
        yield record, visible_text(listings.passages_of(db, [site])[site])


def records_with_posts(db: Database) -> Iterator[tuple[Site, list[Post]]]:
    return ((record, posts.of_site(db, site)) for site, record in _records_by_id(db))


def _records_by_id(db: Database) -> Iterator[tuple[int, Site]]:
    for record in listings.records(db):
        yield db.value("SELECT id FROM sites WHERE domain = ?", record["domain"]), record
