"""The keeper's list: who is on it, what it says of each, and where each is now."""

import json
from collections.abc import Collection, Mapping
from typing import NamedTuple

from aggregator.store.db.database import Database, Row
from aggregator.text.site_lists.entries import Entry
from aggregator.urls import parse_url


class Member(NamedTuple):
    site: int
    domain: str
    """As the list has it."""
    place: int
    """The site that it has moved to, or else `site`."""
    entry: Entry


_MEMBERS = (
    "SELECT site, domain, place, address, name, description, tags, feed"
    " FROM members JOIN sites ON id = site"
)


def exist(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM members LIMIT 1"))


def load(db: Database) -> list[Member]:
    return list(map(_member, db.rows(f"{_MEMBERS} ORDER BY site")))


def at(db: Database, place: int) -> list[Member]:
    """Several, if lines of the list have turned out to be one blog."""
    return list(map(_member, db.rows(f"{_MEMBERS} WHERE place = ? ORDER BY site", place)))


def _member(row: Row) -> Member:
    site, domain, place, address, name, description, tags, feed = row
    url = parse_url(address)
    assert url, address
    entry = Entry(url, name, description, tuple(json.loads(tags)), feed and parse_url(feed))
    return Member(site, domain, place, entry)


def store(db: Database, members: Collection[Member], *, named: bool) -> None:
    """`named` says that the user's own file has them, so their addresses may be private."""
    remove(db, members)
    db.run_many(
        "INSERT INTO members (site, place, address, name, description, tags, feed, named)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [(site, place, *_columns(entry), int(named)) for site, _, place, entry in members],
    )


def _columns(entry: Entry) -> Row:
    feed = entry.feed and str(entry.feed)
    return str(entry.url), entry.name, entry.description, json.dumps(entry.tags), feed


def remove(db: Database, members: Collection[Member]) -> None:
    db.run_many("DELETE FROM members WHERE site = ?", [(member.site,) for member in members])


def move(db: Database, places: Mapping[int, int]) -> None:
    """From each old place to its new one."""
    moves = [(new, old) for old, new in places.items()]
    db.run_many("UPDATE members SET place = ? WHERE place = ?", moves)


def mark_places(db: Database) -> list[int]:
    """Bring `sites.member` in line with the table. Returns the sites that it changed."""
    places = "SELECT place FROM members"
    rows = db.rows(
        f"UPDATE sites SET member = 0 WHERE member = 1 AND id NOT IN ({places}) RETURNING id"
    ) + db.rows(f"UPDATE sites SET member = 1 WHERE member = 0 AND id IN ({places}) RETURNING id")
    return [site for (site,) in rows]
