"""The queue. A site is claimed, and then settled in one transaction with all that it led to.

Conditions on `state` repeat those of the partial indexes, so that SQLite uses them.
"""

import json
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from enum import Enum, auto
from itertools import chain

from aggregator.lists import packaged_list
from aggregator.models.options import Options, Rules, priority
from aggregator.models.outcomes import Claim, PutOff, Trouble
from aggregator.store.db.database import Database, Row, marks, retry_on_disconnect
from aggregator.store.directory import members
from aggregator.store.directory.lookup import sites_meant
from aggregator.store.queue import ending, membership, runs, workers
from aggregator.store.queue.clock import forget_the_future
from aggregator.store.queue.graph import Graph
from aggregator.store.queue.membership import ListChanges
from aggregator.store.queue.reach import Dropped, drop_behind, listed_or_queued
from aggregator.store.queue.recorder import Recorder
from aggregator.store.queue.retraction import Unconfirmed
from aggregator.store.queue.seeding import INSISTED, add_seeds, apply_rules, queue_other_kinds
from aggregator.store.queue.settling import DAY
from aggregator.store.queue.workers import UNDER_WAY, Worker
from aggregator.urls import Url, parse_typed_url, parse_url, without_www

_UNLIMITED = 2**31 - 1
# How long sites two hops further out wait for a slow visit, which may yet find nearer ones.
_RIGHT_OF_WAY_SECONDS = 5.0
# No worker claims more at once beside others, so each knows how many places they may be taking.
_MOST_SHARED_CLAIMS = 100
_CLAIMED = "state <> 'queued' AND state = 'claimed'"


class Beginning(Enum):
    NAMED_SEEDS = auto()
    PACKAGED_SEEDS = auto()
    UNFINISHED_RUN = auto()
    STORED_QUEUE = auto()


class Frontier:
    is_check = False
    """Whether it is a health check's, which expects trouble."""

    def __init__(self, db: Database, options: Options, rules: Rules) -> None:
        """Begin a run, or join one that is running or was stopped."""
        self.db = db
        with db.transaction():
            self._clock = time.time()
            forget_the_future(db, self._clock)
            running = workers.living_runs(db)
            joined = runs.run_to_join(db, options, running)
            ignore = frozenset() if joined else sites_meant(db, options.ignore)
            held = listed_or_queued(db) if ignore else {}
            self.rules = apply_rules(db, rules, ignore)
            graph = self._graph = Graph(db, self.rules)
            self.run = joined or runs.start_run(db, options)
            if not (joined or self.run.only_blogs):
                queue_other_kinds(db)
            if limit := options.depth_limit:
                depth = limit if self.run.depth is None else min(limit, self.run.depth)
                self.run = replace(self.run, depth=depth)
            self._worker = Worker(db, self.run.id)
            self.beginning = Beginning.UNFINISHED_RUN if joined else self._seed(graph, options)
            self.list_changes = self._enrol(options, is_resumed=bool(joined))
            # After seeding, since a new seed may be the other way.
            self.dropped = drop_behind(db, ignore, held) if ignore else Dropped()
            self.recorder = Recorder(db, graph, self.run)
            self.unconfirmed = Unconfirmed(db, self.run, self.recorder.counts, is_first=not running)

    def _seed(self, graph: Graph, options: Options) -> Beginning:
        db = self.db
        if options.seeds or (options.members and options.members.entries):
            if not db.value("SELECT 1 FROM sites WHERE state <> 'queued' LIMIT 1"):
                # Packaged seeds that were never reached don't belong in someone's own crawl.
                db.run(
                    "DELETE FROM sites WHERE named = 0 AND member = 0 AND depth = 0"
                    " AND reason IS NULL"
                )
            seeds = [s for s in options.seeds if options.ignore.isdisjoint((s.site, s.likely_site))]
            add_seeds(db, graph, self.run, seeds, named=True)
            return Beginning.NAMED_SEEDS
        if options.members or db.value("SELECT 1 FROM sites LIMIT 1"):
            return Beginning.STORED_QUEUE
        packaged = filter(None, map(parse_typed_url, packaged_list("seeds.txt")))
        add_seeds(db, graph, self.run, list(packaged), named=False)
        return Beginning.PACKAGED_SEEDS

    def _enrol(self, options: Options, *, is_resumed: bool) -> ListChanges | None:
        """None unless the command names a list of members."""
        if not options.members:
            return None
        self._follow_members()
        is_named = options.members_address is None
        changes = membership.apply_list(self.db, self._graph, options.members, named=is_named)
        membership.queue_members(self.db, self.run, options.ignore, is_resumed=is_resumed)
        return changes

    def _follow_members(self) -> None:
        membership.follow_moves(self.db, self._graph, self.rules, self.run)

    @property
    def is_full(self) -> bool:
        """Whether the run has listed its `max_sites`, and visited the members besides."""
        return self._is_spent and not membership.any_waiting(self.db)

    @property
    def _is_spent(self) -> bool:
        return self.run.limited and runs.remaining(self.db, self.run) == 0

    @property
    def worker_count(self) -> int:
        return len(self._worker.living)

    @retry_on_disconnect
    def queue_due_sites(self) -> None:
        """Queue what has come due: stale listings, failures and sites that were put off."""
        now = time.time()
        if now < self._clock:
            with self.db.transaction():
                forget_the_future(self.db, now)
            self.run = replace(self.run, started_at=min(self.run.started_at, now))
        self._clock = now
        # Measured from the start, so that one run never visits a site twice.
        moment = now if self.run.forever else self.run.started_at
        db, stale = self.db, moment - self.run.refresh_days * DAY
        due = "SELECT id FROM sites WHERE state <> 'queued' AND state = ? AND at < ?"
        times = [("done", stale), ("failed", now), ("put_off", now)]
        if db.value(f"{' UNION ALL '.join([due] * len(times))} LIMIT 1", *chain(*times)):
            lock = db.driver.for_update("sites", if_locked="skip")
            update = f"UPDATE sites SET state = 'queued' WHERE id IN ({due}{lock})"
            db.share(lambda: db.run_many(update, times))
        self._worker.heartbeat()

    @retry_on_disconnect
    def exchange_tickets(self, servers: Mapping[int, str]) -> list[int]:
        return self.db.share(lambda: self._worker.exchange_tickets(servers))

    @retry_on_disconnect
    def queue_shells(self) -> None:
        """Queue again the sites that were read without the browser that they need."""
        shells = "wants_browser = 1 AND state IN ('done', 'failed')"
        with self.db.transaction():
            self.db.run(
                "UPDATE readings SET validators = '{}'"
                f" WHERE site IN (SELECT id FROM sites WHERE {shells})"
            )
            self.db.run(f"UPDATE sites SET state = 'queued' WHERE {shells}")

    def claim(self, most: int) -> list[Claim]:
        """Take up to `most` of the nearest queued sites for this worker."""
        db, now = self.db, time.time()
        return db.retry(lambda: db.share(lambda: self._claim_at(now, most)))

    def _claim_at(self, now: float, most: int) -> list[Claim]:
        db, run, me = self.db, self.run, self._worker.id
        # An earlier try may have been committed just as the connection broke.
        db.run(
            f"UPDATE sites SET state = 'queued' WHERE {_CLAIMED} AND at = ? AND worker = ?",
            now,
            me,
        )
        self._follow_members()
        room = self.room()
        if run.limited and (most > _MOST_SHARED_CLAIMS or self._is_nearly_full(room)):
            db.require_exclusive()
        only_members = room <= 0 and self._is_spent
        since = now - _RIGHT_OF_WAY_SECONDS
        nearest = db.value(
            f"SELECT min(priority) FROM sites WHERE {_CLAIMED} AND at > ? AND at < ?",
            *(since, now + _RIGHT_OF_WAY_SECONDS),
        )
        claims = []
        # Most folders turn out to be no sites. If each kept a place from its equals, the run's
        # last places would be filled one visit at a time.
        folders = self._claimed_folders() if room < most else Counter[int]()
        lock = db.driver.for_update("sites", if_locked="skip")
        head = self._head_of_queue(most, only_members=only_members, lock=lock)
        for claim in self._unshared(head):
            nearest = claim.priority if nearest is None else min(nearest, claim.priority)
            # Where places are few, those for the links of nearer sites are kept free.
            too_far = run.limited and claim.priority > max(nearest, 0) + 1
            takes_a_place = not (claim.is_revisit or claim.is_member)
            if too_far or (takes_a_place and room + folders[claim.priority] <= 0):
                break
            if takes_a_place:
                room -= 1
                if claim.is_folder and not claim.is_seed:
                    folders[claim.priority] += 1
            claims.append(claim)
        ids = [claim.id for claim in claims]
        if ids:
            update = "UPDATE sites SET state = 'claimed', worker = ?, at = ?"
            db.run(f"{update} WHERE id IN ({marks(ids)})", me, now, *ids)
        return claims

    def _claimed_folders(self) -> Counter[int]:
        """How many of this worker's claims take a place for a mere folder, by their priority."""
        rows = self.db.rows(
            f"SELECT domain, home, priority FROM sites WHERE {_CLAIMED} AND worker = ?"
            " AND priority >= 0 AND member = 0 AND domain LIKE ?"
            " AND NOT EXISTS (SELECT 1 FROM listings WHERE site = sites.id)",
            *(self._worker.id, "%/%"),
        )
        return Counter(place for domain, home, place in rows if domain != _url(home).site)

    def _is_nearly_full(self, room: int) -> bool:
        """Whether workers that claim at the same moment could together take too many places."""
        count: int = self.db.value("SELECT count(*) FROM workers WHERE run = ?", self.run.id)
        return count > 1 and room < count * _MOST_SHARED_CLAIMS

    def _head_of_queue(
        self, most: int, *, only_members: bool = False, lock: str = ""
    ) -> list[Claim]:
        depth = _UNLIMITED if self.run.depth is None else self.run.depth
        # A seed's priority names its run, and another run that is under way reads its own.
        theirs = [_UNLIMITED, *(-run for run in self._worker.living.values() if run != self.run.id)]
        wanted = "member = 1" if only_members else "TRUE"
        return self._claims(
            "state = 'queued' AND priority <= ? AND depth <= ?"
            f" AND priority NOT IN ({marks(theirs)}) AND {wanted}"
            f" ORDER BY priority, id LIMIT ?{lock}",
            *(min(priority(depth, self.rules.sites_per_domain), _UNLIMITED), depth, *theirs, most),
        )

    def _claims(self, condition: str, *values: object) -> list[Claim]:
        rows = self.db.rows(
            "SELECT id, domain, home, depth, found_on, priority, sites.pages, entries, validators,"
            " posts_wanted, coalesce(readings.title, listings.title), listings.url,"
            " named, member, section_validators, reason, failures, failing_since"
            " FROM sites LEFT JOIN readings ON readings.site = id"
            f" LEFT JOIN listings ON listings.site = id WHERE {condition}",
            *values,
        )
        return list(map(self._claim, rows))

    def _unshared(self, claims: list[Claim]) -> Iterator[Claim]:
        """A blog platform's host is for one worker at a time, which can then pace it."""
        taken: set[str] = set()
        hosts = {claim.domain.partition("/")[0] for claim in claims if "/" in claim.domain}
        if self.worker_count > 1 and hosts:
            self.db.lock_names(hosts)
            rows = self.db.rows(
                f"SELECT domain FROM sites WHERE {UNDER_WAY} AND worker <> ?", self._worker.id
            )
            taken = {domain.partition("/")[0] for (domain,) in rows}
        for claim in claims:
            if claim.domain.partition("/")[0] in taken:
                self.recorder.record(claim, PutOff())
            else:
                yield claim

    def room(self) -> int:
        """How many places of the run's `max_sites` are neither taken nor claimed."""
        if not self.run.limited:
            return _UNLIMITED
        room = self.db.value(
            f"SELECT remaining - (SELECT count(*) FROM sites WHERE {_CLAIMED} AND member = 0"
            " AND worker IN (SELECT id FROM workers WHERE run = runs.id)"
            " AND NOT EXISTS (SELECT 1 FROM listings WHERE site = sites.id))"
            " FROM runs WHERE id = ?",
            self.run.id,
        )
        return int(room or 0)

    def _claim(self, row: Row) -> Claim:
        site, domain, home, depth, found_on, place, pages, entries, validators, *rest = row
        posts, title, listed_at, named, is_member, of_section, *trouble = rest
        was_as_thorough = validators and pages >= self.run.pages and posts == self.run.posts
        claim = Claim(
            id=site,
            domain=domain,
            home=_secured(_url(home), listed_at),
            depth=depth,
            found_on=found_on,
            priority=place,
            is_revisit=validators is not None,
            pages=max(pages, self.run.pages),
            posts=self.run.posts,
            only_blogs=self.run.only_blogs,
            entries=tuple(map(_url, entries.split())),
            validators=json.loads(validators) if was_as_thorough else {},
            section_validators=json.loads(of_section) if of_section else {},
            title=title,
            trouble=Trouble(*trouble),
            insists=named == INSISTED,
        )
        return self._as_member(claim) if is_member else claim

    def _as_member(self, claim: Claim) -> Claim:
        claim = replace(claim, is_member=True, only_blogs=False)
        for site, domain, _, entry in members.at(self.db, claim.id):
            if site == claim.id:
                return replace(claim, feed=entry.feed, insists=claim.insists or entry.is_folder)
            if entry.feed and not entry.feed.belongs_to(domain):  # the old name may be sold
                claim = replace(claim, feed=entry.feed)
        return claim

    def mark_late(self, claim: Claim) -> None:
        """Let another site take this slow one's place among the run's `max_sites`."""
        self._set_state("late", [claim])

    def release(self, claims: Iterable[Claim]) -> None:
        """Put claimed sites back into the queue, as if never tried."""
        self._set_state("queued", list(claims))

    def _set_state(self, state: str, claims: list[Claim]) -> None:
        if ids := [claim.id for claim in claims]:
            self.db.run(
                f"UPDATE sites SET state = ? WHERE id IN ({marks(ids)})"
                f" AND {UNDER_WAY} AND worker = ?",
                *(state, *ids, self._worker.id),
            )

    def others_are_reading(self) -> bool:
        query = f"SELECT 1 FROM sites WHERE {_CLAIMED} AND worker <> ? LIMIT 1"
        return bool(self.db.value(query, self._worker.id))

    @retry_on_disconnect
    def is_exhausted(self) -> bool:
        """Whether nothing waits, and no other worker may yet find links for this run."""
        if self._has_work():  # which is told without holding up the others
            return False
        with self.db.transaction():
            return not self._has_work()

    def _has_work(self) -> bool:
        return bool(
            self._head_of_queue(1)
            or self.db.value(
                "SELECT 1 FROM sites WHERE state <> 'queued'"
                " AND state IN ('claimed', 'late', 'put_off')"
                " AND (state = 'put_off' OR depth < ?"
                " OR worker IN (SELECT id FROM workers WHERE run = ?)) LIMIT 1",
                *(_UNLIMITED if self.run.depth is None else self.run.depth, self.run.id),
            )
        )

    def recently_listed(self, most: int) -> list[Url]:
        query = "SELECT url FROM listings ORDER BY site DESC LIMIT ?"
        return [url for (text,) in self.db.rows(query, most) if (url := parse_url(text))]

    @retry_on_disconnect
    def leave(self, *, completed: bool) -> None:
        with self.db.transaction():
            if false_answer := self.unconfirmed.false_answer:
                self.unconfirmed.retract(false_answer)
            self._follow_members()
            self._worker.leave()
            if completed:
                ending.finish(self.db, self.run)


def is_seed_server(db: Database, url: Url) -> bool:
    """Whether the user, in this run or an earlier one, named this server as a seed or member."""
    host = without_www(url.host)
    rows = db.rows(
        # "0" follows "/", so the range holds the host and the sites under its paths.
        "SELECT home, entries FROM sites WHERE domain >= ? AND domain < ? AND (named > 0"
        " OR EXISTS (SELECT 1 FROM members WHERE site = id AND members.named = 1))",
        *(host, f"{host}0"),
    )
    return any(url.has_server_of(_url(text)) for row in rows for text in " ".join(row).split())


def _url(stored: str) -> Url:
    url = parse_url(stored)
    assert url, stored
    return url


def _secured(home: Url, listed_at: str | None) -> Url:
    """A site that was read on https is asked there first, where no network can answer for it."""
    url = parse_url(listed_at) if listed_at else None
    if url and url.is_upgrade_of(home) and not (url.port or home.port):
        return home._replace(scheme=url.scheme, host=url.host)
    return home
