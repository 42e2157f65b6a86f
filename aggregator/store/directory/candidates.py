"""Blogs that are not members, ranked by how many members list them as friends."""

import heapq
from collections import defaultdict
from typing import NamedTuple

from aggregator.models.site import Site
from aggregator.store.db.database import Database
from aggregator.store.directory import members
from aggregator.store.directory.listings import records_of
from aggregator.store.directory.moves import destinations
from aggregator.store.directory.visibility import KEPT


class Candidate(NamedTuple):
    site: Site
    friend_of: list[str]
    """The domains of the members that list it. Seeds stand in where there are no members."""


def best(db: Database, limit: int, offset: int = 0) -> list[Candidate]:
    """Among those with as many friends, the one that posted last comes first."""
    friends = _friends(db)
    rows = db.rows(f"SELECT id, coalesce(last_posted, '') {_candidates(db)}")
    ranks = ((len(friends.get(site, ())), last_posted, -site) for site, last_posted in rows)
    sites = [-rank[-1] for rank in heapq.nlargest(offset + limit, ranks)[offset:]]
    records = records_of(db, sites) if sites else {}
    return [Candidate(records[site], sorted(friends[site])) for site in sites if site in records]


def count(db: Database) -> int:
    return int(db.value(f"SELECT count(*) {_candidates(db)}"))


def _own(db: Database) -> str:
    """The condition for the keeper's own sites."""
    return "member = 1" if members.exist(db) else "depth = 0"


def _candidates(db: Database) -> str:
    return (
        "FROM listings JOIN sites ON id = listings.site LEFT JOIN curation ON curation.site = id"
        f" WHERE kind = 'blog' AND NOT {_own(db)} AND coalesce(approved, 0) = 0"
        f" AND held = 0 AND {KEPT}"
    )


def _friends(db: Database) -> defaultdict[int, set[str]]:
    """By site, who lists it under any of its names."""
    moved = destinations(db)
    friends = defaultdict[int, set[str]](set)
    for domain, target in db.rows(
        "SELECT domain, target FROM sites JOIN links ON source = id WHERE role = 'friend'"
        " AND source IN (SELECT id FROM sites LEFT JOIN curation ON curation.site = id"
        f" WHERE {_own(db)} AND {KEPT})"
    ):
        friends[moved.get(target) or target].add(domain)
    return friends
