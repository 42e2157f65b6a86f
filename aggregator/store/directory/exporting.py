"""The whole directory at once, without its hidden sites."""

import json
import re
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter

from aggregator.models.post import Post
from aggregator.models.site import Site
from aggregator.store.db.database import Database, Row, marks
from aggregator.store.directory import listings, posts, privacy
from aggregator.store.directory.moves import moves_query
from aggregator.store.directory.topics import Topic
from aggregator.store.directory.visibility import SHOWN
from aggregator.text.document import visible_text

_ACCOUNTED_FOR = (
    "(reason IS NOT NULL OR moved_to IS NOT NULL OR state = 'excluded'"
    " OR (state <> 'done' AND at IS NOT NULL)"  # visited, and taken back into the queue
    " OR EXISTS (SELECT 1 FROM listings WHERE listings.site = sites.id))"
)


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
    query = f"SELECT count(*) FROM sites WHERE domain IN ({marks(domains)}) AND {_ACCOUNTED_FOR}"
    return int(db.value(query, *domains))


def are_changes_accounted_for(db: Database) -> bool:
    """Whether that is so of every site that has changed since the last export."""
    site = f"SELECT 1 FROM sites WHERE sites.id = stale_sites.site AND {_ACCOUNTED_FOR}"
    return not db.value(f"SELECT 1 FROM stale_sites WHERE NOT EXISTS ({site}) LIMIT 1")


@dataclass(frozen=True, slots=True)
class Kept:
    """The records of one site in each of the keeper's own files."""

    sites: list[Site] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)
    pages: list[dict[str, str]] = field(default_factory=list)
    posts: list[Post] = field(default_factory=list)


def kept(db: Database, sites: Sequence[int], hidden: Set[str]) -> dict[int, Kept]:
    """With notes, and without the names in `hidden`."""
    found = {site: Kept() for site in sites}
    for site, domain, reason in db.rows(
        f"SELECT id, domain, reason FROM sites WHERE id IN ({marks(sites)}) AND {listings.SKIPPED}",
        *sites,
    ):
        named = re.split(r"[:;)]? \(?|\)$", reason)  # a reason may say where it leads
        if hidden.isdisjoint([domain, *named]):
            found[site].skipped.append({"domain": domain, "reason": reason})
    records = listings.unfiltered_records(db, sites)
    listed = f"site IN ({marks(list(records))})"
    notes: dict[int, str] = dict(
        db.rows(f"SELECT site, note FROM curation WHERE {listed}", *records)
    )
    for site, record in records.items():
        record["note"] = notes.get(site, "")
        found[site].sites.append(privacy.without(hidden, checked(record)))
    for site, read in db.rows(f"SELECT site, pages FROM readings WHERE {listed}", *records):
        domain = records[site]["domain"]
        pages = ({"domain": domain, "url": url, "title": title} for url, title in json.loads(read))
        found[site].pages.extend(pages)
    for row in db.rows(
        f"SELECT site, {posts.COLUMNS} FROM posts JOIN sites ON id = site"
        f" WHERE {listed} ORDER BY site, place",
        *records,
    ):
        found[row[0]].posts.append(posts.from_row(row[1:]))
    return found


def shown_among(db: Database, sites: Sequence[int]) -> list[int]:
    query = f"SELECT site FROM listings WHERE site IN ({marks(sites)}) AND {SHOWN}"
    return [site for (site,) in db.rows(query, *sites)]


def hiding(db: Database, hidden: Set[str]) -> dict[str, bool]:
    """All that `hidden` depends on: its names, and whether it has each known folder under them."""
    under = "SELECT domain FROM sites WHERE domain > ? AND domain < ?"  # 0 comes after /
    folders = [folder for name in hidden for (folder,) in db.rows(under, f"{name}/", f"{name}0")]
    return {name: name in hidden for name in (*hidden, *folders)}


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
