"""Known sites and the links between them, with each site's shortest way from a seed."""

from collections import deque
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from aggregator.models.options import Rules, priority
from aggregator.store.db.database import Database, marks
from aggregator.store.directory.listings import unlist
from aggregator.urls import Url, family_of, parse_url

CUT_OFF = "no way leads to it from a seed any more"
_BATCH = 5000
_NEW_SITE = (
    *("domain", "home", "state", "reason", "depth", "found_on"),
    *("priority", "family", "nth_in_family"),
)


class Links(NamedTuple):
    """The links of one site."""

    urls: Sequence[Url]
    roles: Mapping[str, str]
    """The role of each that is not plain, by its likely site."""


class _Way(NamedTuple):
    """A link, a seed or a move that leads to a site."""

    domain: str
    home: Url
    depth: int
    found_on: str | None


class _Known(NamedTuple):
    id: int
    depth: int
    home: str
    reason: str | None


def cut_off(db: Database, sites: Collection[int]) -> None:
    """Keep sites out until a link to them is found again. Their curation waits for that."""
    for site in sites:
        unlist(db, site)
    db.run_many(
        "UPDATE sites SET state = 'excluded', reason = ? WHERE id = ?",
        [(CUT_OFF, site) for site in sites],
    )
    forget_ways_from(db, sites)


def forget_ways_from(db: Database, sites: Collection[int]) -> None:
    rows = [(site,) for site in sites]
    db.run_many("DELETE FROM links WHERE source = ?", rows)
    db.run_many("UPDATE sites SET moved_to = NULL WHERE id = ?", rows)


def friends_of(db: Database, site: int) -> list[Url]:
    """The home pages of those that it was last found to link to as friends."""
    rows = db.rows(
        "SELECT home FROM links JOIN sites ON id = target WHERE source = ? AND role = 'friend'"
        " ORDER BY id",
        site,
    )
    return [url for (home,) in rows if (url := parse_url(home))]


def leave_family(db: Database, site: int) -> None:
    """Free the site's place among those of its domain, and undo its wait for them."""
    db.run(
        "UPDATE sites SET family = NULL, nth_in_family = 0,"
        " priority = CASE WHEN priority < 0 THEN priority ELSE depth END WHERE id = ?",
        site,
    )


class Graph:
    """Every method belongs inside the caller's transaction, which may be a shared one.

    Depths stay right there because a site is locked before its links are set or its depth is
    lowered. Whichever comes second sees what the first has done.
    """

    def __init__(self, db: Database, rules: Rules) -> None:
        self._db = db
        self._rules = rules

    def set_links(
        self, site: int, links: Sequence[Url], roles: Mapping[str, str] | None = None
    ) -> None:
        self.replace_links({site: Links(links, roles or {})})

    def replace_links(self, links: Mapping[int, Links]) -> None:
        """The sites must be held, as by `settling.hold`."""
        db = self._db
        if sites := list(links):
            db.run(f"DELETE FROM links WHERE source IN ({marks(sites)})", *sites)
        sources = [site for site in sites if links[site].urls]
        if not sources:
            return
        # Read afresh: a shorter way may have been found during the visit.
        query = f"SELECT id, depth + 1, domain FROM sites WHERE id IN ({marks(sources)})"
        onward = {site: (depth, domain) for site, depth, domain in db.rows(query, *sources)}
        homes = {site: _homes(links[site].urls) for site in sources}
        ways = [
            _Way(domain, home, *onward[site])
            for site in sorted(sources, key=lambda site: onward[site][0])
            for domain, home in homes[site].items()
        ]
        known = self._make_known(ways)
        rows = [
            (site, known[domain].id, links[site].roles.get(domain, "plain"))
            for site in sources
            for domain in homes[site]
        ]
        db.insert_many("links", ("source", "target", "role"), rows)
        self._follow(ways, known)

    def discover(self, homes: Sequence[Url], depth: int, found_on: str | None) -> list[int]:
        """Queue the sites that are new, bring nearer those that are known, and give all ids."""
        return self.add(_homes(homes), depth, found_on)

    def add(self, homes: Mapping[str, Url], depth: int, found_on: str | None) -> list[int]:
        """As `discover`, for sites whose names and home pages are settled."""
        ways = [_Way(domain, home, depth, found_on) for domain, home in homes.items()]
        known = self._make_known(ways)
        self._follow(ways, known)
        return [site.id for site in known.values()]

    def _make_known(self, ways: Sequence[_Way]) -> dict[str, _Known]:
        """Queue each new site by the first way to it. Returns all that the ways lead to."""
        first: dict[str, _Way] = {}
        for way in ways:
            first.setdefault(way.domain, way)
        known = self._find(list(first))
        new = [way for way in first.values() if way.domain not in known]
        families = {
            way.domain: family
            for way in new
            if way.found_on is not None and (family := family_of(way.domain)) != way.domain
        }
        self._db.lock_names(set(families.values()))
        known |= self._find(list(families))  # which may have been added while we waited
        if new := [way for way in new if way.domain not in known]:
            self._insert(new, families)
            known |= self._find([way.domain for way in new])
        return known

    def _find(self, domains: Sequence[str]) -> dict[str, _Known]:
        query = "SELECT domain, id, depth, home, reason FROM sites WHERE domain IN"
        batches = (domains[start : start + _BATCH] for start in range(0, len(domains), _BATCH))
        return {
            row[0]: _Known._make(row[1:])
            for batch in batches
            for row in self._db.rows(f"{query} ({marks(batch)})", *batch)
        }

    def _follow(self, ways: Sequence[_Way], known: dict[str, _Known]) -> None:
        """Let each way, the shortest first, improve on what is known of its site."""
        for domain, home, depth, found_on in ways:
            site = known[domain]
            if site.reason == CUT_OFF:
                self._take_back(site.id, domain, depth, found_on)
                known[domain] = site._replace(depth=depth, reason=None)
            if site.home.count(":") > 1 and site.home != str(home):
                self._offer_home(site.id, home)
            if site.depth > depth:
                self.bring_nearer(site.id, depth, found_on)

    def bring_nearer(self, site: int, depth: int, found_on: str | None) -> None:
        """Fast sites outrun slow ones, so the first way found is not always the shortest."""
        db = self._db
        # To wait for a site that another worker holds could be to wait for each other.
        lock = db.driver.for_update("sites", if_locked="fail")
        held = f"SELECT id FROM sites WHERE id = ? AND depth > ?{lock}"
        shorter = deque([(site, depth, found_on)])
        while shorter:
            site, depth, found_on = shorter.popleft()
            changed = db.rows(
                "UPDATE sites SET priority ="
                " CASE WHEN priority < 0 THEN priority ELSE priority - depth + ? END,"
                f" depth = ?, found_on = ? WHERE id = ({held}) RETURNING domain, moved_to",
                *(depth, depth, found_on, site, depth),
            )
            for domain, moved_to in changed:
                if moved_to:
                    moved = db.value("SELECT id FROM sites WHERE domain = ?", moved_to)
                    shorter.appendleft((moved, depth, found_on))
                targets = db.rows(
                    "SELECT id FROM links JOIN sites ON id = target WHERE source = ? AND depth > ?",
                    *(site, depth + 1),
                )
                shorter.extend((target, depth + 1, domain) for (target,) in targets)

    def _take_back(self, site: int, domain: str, depth: int, found_on: str | None) -> None:
        self._db.require_exclusive()
        ((nth,),) = self._db.rows("SELECT nth_in_family FROM sites WHERE id = ?", site)
        reason = self._rules.exclusion(domain, nth)
        self._db.run(
            "UPDATE sites SET state = ?, reason = ?, depth = ?, found_on = ?,"
            " priority = ? WHERE id = ?",
            *(
                "excluded" if reason else "queued",
                reason,
                depth,
                found_on,
                priority(depth, nth),
                site,
            ),
        )

    def _offer_home(self, site: int, home: Url) -> None:
        """The first link to a site may have been to some service on an odd port."""
        self._db.require_exclusive()
        self._db.run(
            "UPDATE sites SET home = ?, state = 'queued' WHERE id = ? AND named + member = 0"
            " AND (state = 'failed' OR (state = 'queued' AND ? = 0)) AND home NOT LIKE ?"
            " AND NOT EXISTS (SELECT 1 FROM listings WHERE site = sites.id)",
            *(str(home), site, home.port or 0, f"%:{home.port}/%"),
        )

    def _insert(self, ways: Sequence[_Way], families: Mapping[str, str]) -> None:
        """`families` has the family of each site that counts towards one."""
        sizes, rows = self._family_sizes(list(set(families.values()))), []
        for domain, home, depth, found_on in ways:
            nth = 0
            if family := families.get(domain):
                nth = sizes[family]
                sizes[family] += 1
            reason = self._rules.exclusion(domain, nth)
            state = "excluded" if reason else "queued"
            place = (depth, found_on, priority(depth, nth), family, nth)
            rows.append((domain, str(home), state, reason, *place))
        with self._db.errors():
            self._db.driver.insert_missing("sites", _NEW_SITE, rows)

    def _family_sizes(self, families: Sequence[str]) -> dict[str, int]:
        size = "SELECT coalesce(max(nth_in_family) + 1, 0) FROM sites WHERE family = column1"
        sizes: dict[str, int] = {}
        for start in range(0, len(families), _BATCH):
            batch = families[start : start + _BATCH]
            names = f"(VALUES {', '.join(['(?)'] * len(batch))}) AS names"
            sizes.update(self._db.rows(f"SELECT column1, ({size}) FROM {names}", *batch))
        return sizes


def _homes(urls: Sequence[Url]) -> dict[str, Url]:
    return {url.likely_site: url.likely_home for url in urls}
