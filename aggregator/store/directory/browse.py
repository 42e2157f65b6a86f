"""The selections of sites and topics that a reader wanders through."""

import json
import random
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

from aggregator.models.facets import Facets
from aggregator.models.narrowing import Narrowing
from aggregator.models.site import Site
from aggregator.store.db.database import Database, marks
from aggregator.store.directory import listings, search_index
from aggregator.store.directory.listings import count_shown
from aggregator.store.directory.moves import destinations
from aggregator.store.directory.narrowing import condition
from aggregator.store.directory.topics import Topic
from aggregator.store.directory.visibility import KEPT, SHOWN
from aggregator.urls import covering_names, parse_typed_url

_STARRED_FIRST = "coalesce(starred, 0) DESC"
_SITES_ASKED_FOR_RELATED = 1000
_NAMES_AT_ONCE = 1000
_CURATED = "curation JOIN listings USING (site)"
_IN_TROUBLE = (
    "FROM sites LEFT JOIN listings ON listings.site = id LEFT JOIN curation ON curation.site = id"
    f" WHERE (held = 1 OR status NOT IN ('ok', 'dormant')) AND {KEPT}"
    " AND (listings.site IS NOT NULL OR member = 1 OR named > 0)"
)

_facets_of_all: dict[str, Facets] = {}


@dataclass(frozen=True, slots=True)
class SiteList:
    """Some of the listed sites, in an order. By default those shown, as they were found."""

    tables: str = "listings LEFT JOIN curation USING (site)"
    where: str = SHOWN
    values: tuple[object, ...] = ()
    order: str = "site"

    def narrowed(self, narrowing: Narrowing) -> Self:
        where, values = condition(narrowing)
        return replace(self, where=f"{self.where} AND {where}", values=(*self.values, *values))

    def count(self, db: Database) -> int:
        return int(db.value(f"SELECT count(*) FROM {self.tables} WHERE {self.where}", *self.values))

    def ids(self, db: Database, limit: int, offset: int = 0) -> list[int]:
        query = f"SELECT site FROM {self.tables} WHERE {self.where} ORDER BY {self.order}"
        rows = db.rows(f"{query} LIMIT ? OFFSET ?", *self.values, limit, offset)
        return [site for (site,) in rows]

    def domains(self, db: Database) -> list[str]:
        domain = "SELECT domain FROM sites WHERE id = site"
        query = f"SELECT ({domain}) FROM {self.tables} WHERE {self.where} ORDER BY {self.order}"
        return [domain for (domain,) in db.rows(query, *self.values)]

    def sites(self, db: Database, limit: int, offset: int = 0) -> list[Site]:
        return in_order(db, self.ids(db, limit, offset))

    def facets(self, db: Database) -> Facets:
        """Those of ALL are on every search page, and take as long to count as the search."""
        if self != ALL or not (edition := search_index.edition(db)):
            return self._count_facets(db)
        if (facets := _facets_of_all.get(edition)) is None:
            _facets_of_all.clear()
            facets = _facets_of_all[edition] = self._count_facets(db)
        return facets

    def _count_facets(self, db: Database) -> Facets:
        facets = Facets()
        for subjects, language, sites in db.rows(
            f"SELECT subjects, language, count(*) FROM {self.tables} WHERE {self.where}"
            " GROUP BY subjects, language",
            *self.values,
        ):
            facets.add(json.loads(subjects), language, sites)
        return facets


ALL = SiteList("listings")
LAST_READ = SiteList(order="fetched_at DESC, site DESC")
STARRED_AND_KEPT = SiteList(_CURATED, f"starred = 1 AND {KEPT}")


def marked(mark: Literal["starred", "hidden"]) -> SiteList:
    return SiteList(_CURATED, "hidden = 1" if mark == "hidden" else f"starred = 1 AND {SHOWN}")


class Troubled(NamedTuple):
    domain: str
    url: str
    title: str | None
    """None if it is not listed."""
    status: str
    since: str | None
    detail: str
    is_held: bool
    is_accepted: bool
    """Approved since it was held, and waiting for its next visit."""


def in_trouble(db: Database, limit: int, offset: int = 0) -> list[Troubled]:
    """Listed sites, members and seeds that are held or don't answer as before. Held ones first."""
    rows = db.rows(
        "SELECT id, domain, home, status, status_since, status_detail, held, accepted"
        f" {_IN_TROUBLE} ORDER BY held DESC, status, domain LIMIT ? OFFSET ?",
        *(limit, offset),
    )
    records = listings.records_of(db, [row[0] for row in rows])
    titles = {site: record["title"] for site, record in records.items()}
    return [
        Troubled(domain, home, titles.get(site), status, since, detail, bool(held), bool(accepted))
        for site, domain, home, status, since, detail, held, accepted in rows
    ]


def count_in_trouble(db: Database) -> int:
    return int(db.value(f"SELECT count(*) {_IN_TROUBLE}"))


def shown_among(db: Database, domains: Collection[str]) -> set[str]:
    names, shown = list(domains), set[str]()
    for start in range(0, len(names), _NAMES_AT_ONCE):
        some = names[start : start + _NAMES_AT_ONCE]
        query = f"SELECT domain FROM sites JOIN listings ON site = id WHERE {SHOWN}"
        shown.update(row[0] for row in db.rows(f"{query} AND domain IN ({marks(some)})", *some))
    return shown


def shown_domain(db: Database, name: str) -> str | None:
    """The shown site that `name` means or once meant, as if there were no other sites."""
    url = parse_typed_url(name.strip())
    names = [name, *filter(url.belongs_to, covering_names(url.exact_site))] if url else [name]
    for domain in filter(str.isprintable, names):
        site = db.value(
            "SELECT id FROM sites LEFT JOIN curation ON site = id"
            f" WHERE domain = ? AND held = 0 AND {KEPT}",
            domain,
        )
        if site and (
            shown := db.value(
                f"SELECT domain FROM sites JOIN listings ON site = id WHERE id = ? AND {SHOWN}",
                destinations(db, site).get(site, site),
            )
        ):
            return str(shown)
    return None


def under_subject(key: str) -> SiteList:
    """Starred ones, then those that posted last."""
    order = f"{_STARRED_FIRST}, coalesce(last_posted, '') DESC, site"
    return SiteList(order=order).narrowed(Narrowing(subject=key))


def under_topic(key: str) -> SiteList:
    """In the order of `topics.sites_under`."""
    return SiteList(
        "filings JOIN listings USING (site) JOIN sites ON id = site"
        " LEFT JOIN curation USING (site)",
        "topic = ?",
        (key,),
        f"{_STARRED_FIRST}, score DESC, domain",
    )


def in_order(db: Database, sites: list[int]) -> list[Site]:
    records = listings.records_of(db, sites)
    return [records[site] for site in sites if site in records]


def random_site(db: Database) -> Site | None:
    return next(iter(ALL.sites(db, 1, random.randrange(count_shown(db) or 1))), None)


def shared_topics(topics: list[Topic]) -> list[Topic]:
    """A topic of one site is nothing to browse by, and is left to search."""
    return [topic for topic in topics if topic.sites > 1]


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
