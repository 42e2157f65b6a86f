"""The selections of sites and topics that a reader wanders through."""

import random
from typing import Literal

from aggregator.models.site import Site
from aggregator.store.db.database import Database
from aggregator.store.directory import listings
from aggregator.store.directory.curation import SHOWN
from aggregator.store.directory.listings import count_shown
from aggregator.store.directory.topics import Topic

_LISTED = "listings LEFT JOIN curation USING (site)"
_SITES_ASKED_FOR_RELATED = 1000


def in_order(db: Database, sites: list[int]) -> list[Site]:
    records = listings.records_of(db, sites)
    return [records[site] for site in sites if site in records]


def _selected(db: Database, query: str, *values: object) -> list[Site]:
    return in_order(db, [site for (site,) in db.rows(query, *values)])


def in_found_order(db: Database, limit: int, offset: int = 0) -> list[Site]:
    query = f"SELECT site FROM {_LISTED} WHERE {SHOWN} ORDER BY site LIMIT ? OFFSET ?"
    return _selected(db, query, limit, offset)


def random_site(db: Database) -> Site | None:
    return next(iter(in_found_order(db, 1, random.randrange(count_shown(db) or 1))), None)


def last_read(db: Database, limit: int) -> list[Site]:
    query = f"SELECT site FROM {_LISTED} WHERE {SHOWN} ORDER BY fetched_at DESC, site DESC LIMIT ?"
    return _selected(db, query, limit)


def marked(db: Database, mark: Literal["starred", "hidden"], limit: int, offset: int) -> list[Site]:
    condition = "hidden = 1" if mark == "hidden" else "starred = 1 AND hidden = 0"
    query = (
        f"SELECT site FROM curation JOIN listings USING (site) WHERE {condition}"
        " ORDER BY site LIMIT ? OFFSET ?"
    )
    return _selected(db, query, limit, offset)


def related_topics(db: Database, key: str, limit: int) -> list[Topic]:
    """Each with the number of this topic's best sites that have it too."""
    rows = db.rows(
        "SELECT topic, max(word), count(*) FROM filings WHERE site IN"
        " (SELECT site FROM filings WHERE topic = ? ORDER BY score DESC, site LIMIT ?)"
        " AND topic <> ? AND score > 0"
        " GROUP BY topic ORDER BY count(*) DESC, sum(score) DESC, topic LIMIT ?",
        *(key, _SITES_ASKED_FOR_RELATED, key, limit),
    )
    return [Topic(*row) for row in rows]
