"""What a site is to the keeper, and so why it is published or not."""

from typing import NamedTuple

from aggregator.models.health import Health
from aggregator.store.db.database import Database
from aggregator.store.directory import health


class Role(NamedTuple):
    member_as: str | None
    """Its domain on the list of members, which it may have moved from."""
    is_approved: bool
    is_published: bool
    is_candidate: bool
    health: Health


def of(db: Database, domain: str) -> Role:
    ((site, approved, shown, kind),) = db.rows(
        "SELECT id, approved, shown, kind FROM sites LEFT JOIN listings ON listings.site = id"
        " LEFT JOIN curation ON curation.site = id WHERE domain = ?",
        domain,
    )
    member_as = db.value(
        "SELECT domain FROM members JOIN sites ON id = site WHERE ? IN (site, place)"
        " ORDER BY site <> ? LIMIT 1",
        *(site, site),
    )
    is_candidate = kind == "blog" and not (member_as or approved or shown)
    return Role(member_as, bool(approved), bool(shown), is_candidate, health.load(db, site))
