"""How each member is doing, under the name that the list has for it."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from aggregator.models.health import Health, Status
from aggregator.models.outcomes import Read
from aggregator.store.db.database import Database
from aggregator.store.directory import health, members
from aggregator.store.directory.backlinks import LinkBackTest
from aggregator.store.directory.hidden_names import HiddenNames
from aggregator.store.directory.moves import destinations
from aggregator.urls import Url

_UNCHECKED = "couldn't check"


class OwnSite(NamedTuple):
    """A member, or a seed where there are none."""

    id: int
    domain: str
    place: int
    """The site that it has moved to, or its own id."""


class Checkup(NamedTuple):
    domain: str
    status: Status
    since: str | None = None
    detail: str = ""
    last_posted: str | None = None
    links_back: bool | None = None
    is_held: bool = False
    has_broken_feed: bool = False

    @property
    def is_unchecked(self) -> bool:
        return _UNCHECKED in self.detail and self.status in ("ok", "dormant")


def own_sites(db: Database) -> list[OwnSite]:
    """Hidden sites and the packaged seeds are none."""
    seeds = "SELECT id, domain, id FROM sites WHERE named > 0 ORDER BY id"
    rows = [(m.site, m.domain, m.place) for m in members.load(db)] or db.rows(seeds)
    moved, hidden = destinations(db), HiddenNames(db)
    return [
        OwnSite(site, domain, moved.get(place) or place)
        for site, domain, place in rows
        if domain not in hidden
    ]


def after_visits(
    db: Database, asked: Collection[int], reads: Mapping[int, Read], me: Url | None
) -> Iterator[Checkup]:
    """`reads` has what was found just now, on those of the `asked` sites that could be read."""
    hidden = HiddenNames(db)
    test = LinkBackTest(db, me) if me else None
    for site in own_sites(db):
        if site.id not in asked and site.place not in reads:  # a crawl has added it meanwhile
            continue
        ((domain, last_posted),) = db.rows(
            "SELECT domain, last_posted FROM sites LEFT JOIN listings ON site = id WHERE id = ?",
            site.place,
        )
        if domain in hidden:
            continue
        found, read = _health_of(db, site.id, site.place, domain), reads.get(site.place)
        feed = read.feed_trouble if read else ""
        details = filter(None, [found.detail, feed])
        yield Checkup(
            domain=site.domain,
            status=found.status,
            since=found.since,
            detail=hidden.left_out_of("; ".join(details)),
            last_posted=last_posted,
            links_back=test.passed_by(domain, read) if test and read else None,
            is_held=found.is_held,
            has_broken_feed=bool(feed),
        )


def _health_of(db: Database, site: int, place: int, domain: str) -> Health:
    """Trouble at a site's new place matters more than the move."""
    own, there = _stored_health(db, site), _stored_health(db, place)
    is_section = "SELECT 1 FROM sites WHERE id = ? AND reason IS NULL AND moved_to IS NOT NULL"
    if site == place or db.value(is_section, site):
        return there
    move = own.detail if own.detail.startswith(f"now at {domain}") else f"now at {domain}"
    detail = "; ".join(filter(None, [move, there.detail]))
    if there.status in ("ok", "dormant"):
        return Health("moved", own.since, detail)
    return there._replace(detail=detail)


def _stored_health(db: Database, site: int) -> Health:
    found = health.load(db, site)
    if rule := db.value("SELECT reason FROM sites WHERE id = ? AND state = 'excluded'", site):
        return found._replace(detail=f"{_UNCHECKED}: {rule}")
    return found
