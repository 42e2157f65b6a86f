"""Known sites and the links between them, with each site's shortest way from a seed."""

from collections import deque
from collections.abc import Collection, Mapping, Sequence

from aggregator.models.options import Rules, priority
from aggregator.store.db.database import Database, marks
from aggregator.store.directory.listings import unlist
from aggregator.urls import Url, family_of

CUT_OFF = "no way leads to it from a seed any more"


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


def leave_family(db: Database, site: int) -> None:
    """Free the site's place among those of its domain, and undo its wait for them."""
    db.run(
        "UPDATE sites SET family = NULL, nth_in_family = 0,"
        " priority = CASE WHEN priority < 0 THEN priority ELSE depth END WHERE id = ?",
        site,
    )


class Graph:
    """Every method belongs inside the caller's transaction."""

    def __init__(self, db: Database, rules: Rules) -> None:
        self._db = db
        self._rules = rules

    def set_links(
        self, site: int, links: Sequence[Url], roles: Mapping[str, str] | None = None
    ) -> None:
        """`roles` has the role of each link that is not plain, by its likely site."""
        db = self._db
        db.run("DELETE FROM links WHERE source = ?", site)
        if not links:
            return
        # Read afresh: a shorter way may have been found during the visit.
        ((domain, depth),) = db.rows("SELECT domain, depth FROM sites WHERE id = ?", site)
        targets = self.discover(links, depth + 1, domain)
        db.run_many(
            "INSERT INTO links (source, target) VALUES (?, ?)",
            [(site, target) for target in targets],
        )
        if roles:
            db.run_many(
                "UPDATE links SET role = ? WHERE source = ?"
                " AND target = (SELECT id FROM sites WHERE domain = ?)",
                [(role, site, name) for name, role in roles.items()],
            )

    def discover(self, homes: Sequence[Url], depth: int, found_on: str | None) -> list[int]:
        """Queue the sites that are new, bring nearer those that are known, and give all ids."""
        return self.add({url.likely_site: url.likely_home for url in homes}, depth, found_on)

    def add(self, homes: Mapping[str, Url], depth: int, found_on: str | None) -> list[int]:
        """As `discover`, for sites whose names and home pages are settled."""
        by_domain = dict(homes)
        domains = list(by_domain)
        query = (
            f"SELECT id, domain, depth, home, reason FROM sites WHERE domain IN ({marks(domains)})"
        )
        known = self._db.rows(query, *domains)
        for site, domain, known_depth, known_home, reason in known:
            home = by_domain.pop(domain)
            if reason == CUT_OFF:
                self._take_back(site, domain, depth, found_on)
            if known_home.count(":") > 1 and known_home != str(home):
                self._offer_home(site, home)
            if known_depth > depth:
                self.bring_nearer(site, depth, found_on)
        if by_domain:
            self._insert(by_domain, depth, found_on)
            known = self._db.rows(query, *domains)
        return [row[0] for row in known]

    def bring_nearer(self, site: int, depth: int, found_on: str | None) -> None:
        """Fast sites outrun slow ones, so the first way found is not always the shortest."""
        db = self._db
        shorter = deque([(site, depth, found_on)])
        while shorter:
            site, depth, found_on = shorter.popleft()
            changed = db.rows(
                "UPDATE sites SET priority ="
                " CASE WHEN priority < 0 THEN priority ELSE priority - depth + ? END,"
                " depth = ?, found_on = ? WHERE id = ? AND depth > ? RETURNING domain, moved_to",
                *(depth, depth, found_on, site, depth),
            )
            for domain, moved_to in changed:
                if moved_to:
                    moved = db.value("SELECT id FROM sites WHERE domain = ?", moved_to)
                    shorter.appendleft((moved, depth, found_on))
                targets = db.rows("SELECT target FROM links WHERE source = ?", site)
                shorter.extend((target, depth + 1, domain) for (target,) in targets)

    def _take_back(self, site: int, domain: str, depth: int, found_on: str | None) -> None:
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
        self._db.run(
            "UPDATE sites SET home = ?, state = 'queued' WHERE id = ? AND named + member = 0"
            " AND (state = 'failed' OR (state = 'queued' AND ? = 0)) AND home NOT LIKE ?"
            " AND NOT EXISTS (SELECT 1 FROM listings WHERE site = sites.id)",
            *(str(home), site, home.port or 0, f"%:{home.port}/%"),
        )

    def _insert(self, homes: dict[str, Url], depth: int, found_on: str | None) -> None:
        sizes: dict[str, int] = {}
        rows = []
        for domain, home in homes.items():
            family, nth = family_of(domain), 0
            in_family = family != domain and found_on is not None
            if in_family:
                nth = sizes[family] if family in sizes else self._family_size(family)
                sizes[family] = nth + 1
            reason = self._rules.exclusion(domain, nth)
            state = "excluded" if reason else "queued"
            place = (depth, found_on, priority(depth, nth), family if in_family else None, nth)
            rows.append((domain, str(home), state, reason, *place))
        self._db.run_many(
            "INSERT INTO sites (domain, home, state, reason, depth, found_on, priority, family,"
            " nth_in_family) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (domain) DO NOTHING",
            rows,
        )

    def _family_size(self, family: str) -> int:
        last = self._db.value("SELECT max(nth_in_family) FROM sites WHERE family = ?", family)
        return 0 if last is None else int(last) + 1
