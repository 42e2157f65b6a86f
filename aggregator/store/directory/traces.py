"""What sites were known by. A name that a person has vouched for keeps that when unlisted."""

import json
import zlib

from aggregator.models.trace import Trace
from aggregator.store.db.database import Database
from aggregator.store.directory import listings, posts
from aggregator.store.directory.moves import destinations
from aggregator.text.document import Zone


def of_listing(db: Database, site: int) -> Trace | None:
    for title, feeds, links in db.rows(
        "SELECT coalesce(readings.title, listings.title), feeds, links"
        " FROM listings JOIN readings USING (site) WHERE site = ?",
        site,
    ):
        passages, found = listings.passages_of(db, [site])[site], posts.recall(db, site).posts
        return Trace(title, passages, found, json.loads(feeds), json.loads(links))
    return None


def of_former_listing(db: Database, site: int) -> Trace | None:
    """That of the blog which had this name, if its next owner would inherit anything."""
    if not _has_legacy(db, site):
        return None
    if place := new_place(db, site):
        return of_listing(db, place)
    if packed := db.value("SELECT content FROM traces WHERE site = ?", site):
        title, passages, *rest = json.loads(zlib.decompress(packed))
        return Trace(title, [(Zone(zone), text) for zone, text in passages], *rest)
    return None


def new_place(db: Database, site: int) -> int | None:
    """The listed site that a member or a curated site has moved to."""
    place = destinations(db, site).get(site)
    return place if place and listings.is_listed(db, place) and _has_legacy(db, site) else None


def unlist(db: Database, site: int) -> bool:
    """Unlist a site that may come back. Returns whether it was listed."""
    if _has_legacy(db, site) and (trace := of_listing(db, site)):
        forget(db, site)
        db.insert("traces", site=site, content=zlib.compress(json.dumps(trace).encode()))
    return listings.unlist(db, site)


def forget(db: Database, site: int) -> None:
    db.run("DELETE FROM traces WHERE site = ?", site)


def _has_legacy(db: Database, site: int) -> bool:
    return bool(
        db.value(
            "SELECT 1 FROM sites WHERE id = ? AND (member = 1"
            " OR EXISTS (SELECT 1 FROM members WHERE site = sites.id)"
            " OR EXISTS (SELECT 1 FROM curation WHERE site = sites.id))",
            site,
        )
    )
