"""Listed sites: their records, their text, and the topics that they are filed under."""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypedDict

from aggregator.crawl.outcomes import Read
from aggregator.store.database import Database, Row
from aggregator.text.analyzer import Analysis
from aggregator.text.document import PageText, Zone
from aggregator.text.keywords import Keyword
from aggregator.text.lexicon import topic_key


class Site(TypedDict):
    """A line of sites.jsonl."""

    domain: str
    url: str
    title: str
    description: str
    language: str
    keywords: list[Keyword]
    title_words: list[str]
    links: list[str]
    feeds: list[str]
    depth: int
    found_on: str | None
    fetched_at: str


_COLUMNS = (
    "domain, url, title, description, language, keywords, title_words, listings.links, feeds,"
    " depth, found_on, fetched_at"
)
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def is_listed(db: Database, site: int) -> bool:
    return bool(db.value("SELECT 1 FROM listings WHERE site = ?", site))


def save(db: Database, site: int, record: Site, text: PageText, read: Read | None = None) -> None:
    unlist(db, site)
    db.run(
        "INSERT INTO listings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        site,
        record["url"],
        record["title"],
        record["description"],
        record["language"],
        _to_json(record["keywords"]),
        _to_json(record["title_words"]),
        _to_json(record["links"]),
        _to_json(record["feeds"]),
        record["fetched_at"],
    )
    db.run(
        "INSERT INTO readings VALUES (?, ?, ?, ?)",
        site,
        _to_json(read.validators if read else {}),
        _to_json(read.pages if read else []),
        zlib.compress(_to_json(text.passages).encode(errors="replace"), 1),
    )
    _file(db, site, record["keywords"], record["title_words"])


def save_unvisited(db: Database, record: Site, text: PageText) -> None:
    """List something that another project's spider found."""
    with db.transaction():
        site = db.value(
            "INSERT INTO sites (domain, home, state, depth, found_on, turn)"
            " VALUES (?, ?, 'done', ?, ?, 0)"
            " ON CONFLICT (domain) DO UPDATE SET home = excluded.home RETURNING id",
            *(record["domain"], record["url"], record["depth"], record["found_on"]),
        )
        save(db, site, record, text)


def set_topics(db: Database, site: int, fetched_at: str, analysis: Analysis) -> bool:
    """Returns whether they changed. A site that has been read again since is left alone."""
    topics = (_to_json(analysis.keywords), _to_json(analysis.title_words), analysis.language)
    changed = db.run(
        "UPDATE listings SET keywords = ?, title_words = ?, language = ?"
        " WHERE site = ? AND fetched_at = ? AND (keywords, title_words, language) <> (?, ?, ?)",
        *(*topics, site, fetched_at, *topics),
    )
    if changed:
        _unfile(db, site)
        _file(db, site, analysis.keywords, analysis.title_words)
    return bool(changed)


def unlist(db: Database, site: int) -> None:
    if db.run("DELETE FROM listings WHERE site = ?", site):
        db.run("DELETE FROM readings WHERE site = ?", site)
        _unfile(db, site)


def _file(db: Database, site: int, keywords: Sequence[Keyword], title_words: Sequence[str]) -> None:
    filings = {topic_key(word): (word, 0.0) for word in title_words}
    filings |= {topic_key(k["word"]): (k["word"], k["score"]) for k in reversed(keywords)}
    filings.pop("", None)
    db.run_many(
        "INSERT INTO filings VALUES (?, ?, ?, ?)",
        [(topic, site, word, score) for topic, (word, score) in filings.items()],
    )
    _mark_stale(db, site)


def _unfile(db: Database, site: int) -> None:
    _mark_stale(db, site)
    db.run("DELETE FROM filings WHERE site = ?", site)


def _mark_stale(db: Database, site: int) -> None:
    db.run("INSERT INTO stale_topics (topic) SELECT topic FROM filings WHERE site = ?", site)


def records(db: Database, limit: int | None = None) -> Iterator[Site]:
    """In the order that they were found."""
    rows = db.stream(
        f"SELECT {_COLUMNS} FROM listings JOIN sites ON id = site ORDER BY site"
        + (f" LIMIT {limit:d}" if limit else "")
    )
    return map(_record, rows)


def _record(row: Row) -> Site:
    return Site(
        domain=row[0],
        url=row[1],
        title=row[2],
        description=row[3],
        language=row[4],
        keywords=json.loads(row[5]),
        title_words=json.loads(row[6]),
        links=json.loads(row[7]),
        feeds=json.loads(row[8]),
        depth=row[9],
        found_on=row[10],
        fetched_at=row[11],
    )


def text_of(db: Database, site: int) -> PageText:
    packed = db.value("SELECT passages FROM readings WHERE site = ?", site)
    passages = json.loads(zlib.decompress(packed)) if packed else ()
    return PageText.of((Zone(zone), text) for zone, text in passages)


def pages(db: Database) -> Iterator[Mapping[str, Any]]:
    for domain, read in db.stream(
        "SELECT domain, readings.pages FROM readings JOIN sites ON id = site ORDER BY site"
    ):
        for url, title in json.loads(read):
            yield {"domain": domain, "url": url, "title": title}


def skipped(db: Database) -> Iterator[Mapping[str, str]]:
    for domain, reason in db.stream(
        f"SELECT domain, reason FROM sites WHERE {SKIPPED} ORDER BY id"
    ):
        yield {"domain": domain, "reason": reason}


SKIPPED = (
    "reason IS NOT NULL AND state <> 'excluded'"
    " AND NOT EXISTS (SELECT 1 FROM listings WHERE site = sites.id)"
)
