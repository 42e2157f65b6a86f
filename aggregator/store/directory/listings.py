"""Listed sites: their records, their text, and the topics that they are filed under."""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypedDict

from aggregator.models.outcomes import Read
from aggregator.store.db.database import Database, Row, marks
from aggregator.store.directory import curation
from aggregator.store.directory.curation import Curation
from aggregator.text.analyzer import Analysis
from aggregator.text.document import HEAD_ZONES, PageText, Zone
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
    rendered: bool
    starred: bool
    note: str


_RECORDS = (
    "SELECT id, domain, url, title, description, language, keywords, title_words, listings.links,"
    f" feeds, depth, found_on, fetched_at, rendered, {curation.COLUMNS} FROM listings"
    " JOIN sites ON id = listings.site LEFT JOIN curation ON curation.site = id"
)
SHOWN = "coalesce(hidden, 0) = 0"
_ZONES = {zone.value: zone for zone in Zone}
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def is_listed(db: Database, site: int) -> bool:
    return bool(db.value("SELECT 1 FROM listings WHERE site = ?", site))


def save(
    db: Database, site: int, record: Site, text: PageText, read: Read | None = None
) -> tuple[bool, Site]:
    """Store `record` as ranked. Returns whether the site is new, and the record as curated."""
    is_new = not unlist(db, site)
    db.run(
        "INSERT INTO listings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '{}')",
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
        int(record["rendered"]),
    )
    db.run(
        "INSERT INTO readings VALUES (?, ?, ?, ?)",
        site,
        _to_json(read.validators if read else {}),
        _to_json(read.pages if read else []),
        zlib.compress(_to_json(text.passages).encode(errors="replace"), 1),
    )
    said = curation.load(db, site)
    curated = _curate(record.copy(), said)
    _file(db, site, curated, said)
    return is_new, curated


def save_unvisited(db: Database, record: Site, text: PageText) -> None:
    """List something that another project's spider found."""
    with db.transaction():
        site = db.value(
            "INSERT INTO sites (domain, home, state, depth, found_on, priority)"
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
        refile(db, site)
    return bool(changed)


def unlist(db: Database, site: int) -> bool:
    if was_listed := db.run("DELETE FROM listings WHERE site = ?", site):
        db.run("DELETE FROM readings WHERE site = ?", site)
        _unfile(db, site)
    return bool(was_listed)


def refile(db: Database, site: int) -> None:
    _unfile(db, site)
    _file(db, site, records_of(db, [site])[site], curation.load(db, site))


def filings(record: Site) -> dict[str, tuple[str, float]]:
    """The word and score under each of a site's topic keys, best first."""
    scored = [(keyword["word"], keyword["score"]) for keyword in record["keywords"]]
    found: dict[str, tuple[str, float]] = {}
    for word, score in scored + [(word, 0.0) for word in record["title_words"]]:
        if key := topic_key(word):
            found.setdefault(key, (word, score))
    return found


def _file(db: Database, site: int, record: Site, said: Curation) -> None:
    if not said.hidden:
        rows = [(topic, site, *filing) for topic, filing in filings(record).items()]
        db.run_many("INSERT INTO filings VALUES (?, ?, ?, ?)", rows)
    _mark_stale(db, site)


def _unfile(db: Database, site: int) -> None:
    _mark_stale(db, site)
    db.run("DELETE FROM filings WHERE site = ?", site)


def _mark_stale(db: Database, site: int) -> None:
    db.run("INSERT INTO stale_topics (topic) SELECT topic FROM filings WHERE site = ?", site)
    db.run("INSERT INTO unindexed (site) VALUES (?)", site)


def records(db: Database, limit: int | None = None) -> Iterator[Site]:
    """Those that are not hidden, in the order that they were found."""
    most = f" LIMIT {limit:d}" if limit else ""
    return map(_record, db.stream(f"{_RECORDS} WHERE {SHOWN} ORDER BY listings.site{most}"))


def records_of(db: Database, sites: Sequence[int], *, with_hidden: bool = True) -> dict[int, Site]:
    """By id. A site that is not listed is left out."""
    condition = f"listings.site IN ({marks(sites)})" + f" AND {SHOWN}" * (not with_hidden)
    return {row[0]: _record(row) for row in db.rows(f"{_RECORDS} WHERE {condition}", *sites)}


def _record(row: Row) -> Site:
    record = Site(
        domain=row[1],
        url=row[2],
        title=row[3],
        description=row[4],
        language=row[5],
        keywords=json.loads(row[6]),
        title_words=json.loads(row[7]),
        links=json.loads(row[8]),
        feeds=json.loads(row[9]),
        depth=row[10],
        found_on=row[11],
        fetched_at=row[12],
        rendered=bool(row[13]),
        starred=False,
        note="",
    )
    return _curate(record, Curation.from_row(row[14:]))


def _curate(record: Site, said: Curation) -> Site:
    record["keywords"] = said.keywords(record["keywords"])
    record["title_words"] = said.title_words(record["title_words"])
    record["starred"], record["note"] = said.starred, said.note
    return record


def text_of(db: Database, site: int) -> PageText:
    packed = db.value("SELECT passages FROM readings WHERE site = ?", site)
    passages = _unpacked(packed) if packed else ()
    return PageText.of((_ZONES[zone], text) for zone, text in passages)


def plain_texts(db: Database, sites: Sequence[int]) -> dict[int, str]:
    """Each site's visible text."""
    rows = db.rows(f"SELECT site, passages FROM readings WHERE site IN ({marks(sites)})", *sites)
    return {
        site: "\n".join([text for zone, text in _unpacked(packed) if zone not in HEAD_ZONES])
        for site, packed in rows
    }


def _unpacked(passages: bytes) -> Sequence[tuple[int, str]]:
    unpacked: Sequence[tuple[int, str]] = json.loads(zlib.decompress(passages))
    return unpacked


def pages(db: Database) -> Iterator[Mapping[str, Any]]:
    for domain, read in db.stream(
        "SELECT domain, readings.pages FROM readings JOIN sites ON id = readings.site"
        f" LEFT JOIN curation ON curation.site = id WHERE {SHOWN} ORDER BY readings.site"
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
