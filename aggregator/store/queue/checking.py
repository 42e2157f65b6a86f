"""The queue of a health check. It is kept in memory, so the stored crawl's stays as it is."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from aggregator.models.answers import Answer
from aggregator.models.options import Rules
from aggregator.models.outcomes import (
    Claim,
    Mirror,
    Moved,
    PutOff,
    Read,
    Section,
    Skipped,
    Unchanged,
)
from aggregator.models.site import Site
from aggregator.store.db.database import Database, marks, retry_on_disconnect
from aggregator.store.queue import membership, runs, workers
from aggregator.store.queue.frontier import Frontier
from aggregator.store.queue.graph import Graph, Links
from aggregator.store.queue.recorder import Listing, Recorder
from aggregator.store.queue.retraction import Unconfirmed
from aggregator.store.queue.runs import CHECK_RUN
from aggregator.text.document import Document
from aggregator.urls import Url

_PUT_OFF_SECONDS = 1.0


class CheckFrontier(Frontier):
    """Gives each of `sites` once, and the places that they move to."""

    is_check = True
    recorder: "CheckRecorder"

    def __init__(self, db: Database, sites: Iterable[int], rules: Rules) -> None:
        self.db = db
        self._waiting = _Waiting(sites)
        with db.transaction():
            ignored = frozenset(name for (name,) in db.rows("SELECT name FROM ignored"))
            self.rules = replace(rules, ignored=ignored)
            self.run = _run_of_a_check(db)
            is_first = not workers.any_alive(db)
            self._worker = workers.Worker(db, CHECK_RUN)
            self._graph = _FrozenGraph(db, self.rules)
            self.recorder = CheckRecorder(db, self._graph, self.run, self.rules, self._waiting)
            self.unconfirmed = _Unconfirmed(db, self.run, self.recorder.counts, is_first=is_first)

    @retry_on_disconnect
    def queue_due_sites(self) -> None:
        self._worker.heartbeat()

    def claim(self, most: int) -> list[Claim]:
        sites = self._waiting.take(most)
        stored = self._claims(f"id IN ({marks(sites)}) AND state <> 'excluded'", *sites)
        # As seeds, and in full: a page that is unchanged may have a feed that has broken.
        return [replace(claim, priority=-CHECK_RUN, validators={}) for claim in stored]

    def mark_late(self, claim: Claim) -> None:
        """A check has no places to run out of."""

    def release(self, claims: Iterable[Claim]) -> None:
        for claim in claims:
            self._waiting.again(claim.id)

    def others_are_reading(self) -> bool:
        return False

    def is_exhausted(self) -> bool:
        return self._waiting.is_empty

    def recently_listed(self, most: int) -> list[Url]:
        """Sites besides those being checked come first, since all of those may be dead."""
        listed = self._claims(
            "validators IS NOT NULL AND reason IS NULL ORDER BY depth = 0, id DESC LIMIT ?", most
        )
        return [claim.home for claim in listed] or super().recently_listed(most)


class _Waiting:
    """The sites that are yet to be visited, each with the time from which it may be."""

    def __init__(self, sites: Iterable[int]) -> None:
        self._due = dict.fromkeys(sites, 0.0)
        self._known = set(self._due)

    @property
    def is_empty(self) -> bool:
        return not self._due

    def add(self, site: int) -> None:
        if site not in self._known:
            self._known.add(site)
            self.again(site)

    def again(self, site: int, after: float = 0.0) -> None:
        self._due[site] = time.monotonic() + after

    def take(self, most: int) -> list[int]:
        now = time.monotonic()
        sites = [site for site, due in self._due.items() if due <= now][:most]
        for site in sites:
            del self._due[site]
        return sites


class CheckRecorder(Recorder):
    """Stores outcomes as a crawl does, but moves no site in the stored queue."""

    def __init__(
        self, db: Database, graph: Graph, run: runs.Run, rules: Rules, waiting: _Waiting
    ) -> None:
        super().__init__(db, graph, run)
        self._rules = rules
        self._waiting = waiting
        self.settled: set[int] = set()
        self.read: dict[int, Read] = {}
        """What was found on each site that could be read, less its text."""

    @retry_on_disconnect
    def list_sites(self, entries: Sequence[Listing]) -> list[Site | None]:
        for entry in entries:
            entry.read.validators = {}  # so that the crawl reads it in full, for its links
        with self._storing([entry.claim.id for entry in entries]):
            sites = super().list_sites(entries)
        for claim, read, _, _ in entries:
            self.read[claim.id] = replace(read, document=Document(""), fields={}, pages=[])
            self._settle(claim)
        return sites

    @retry_on_disconnect
    def record_unchanged(self, claims: Sequence[Claim]) -> None:
        with self._storing([claim.id for claim in claims]):
            super().record_unchanged(claims)
        for claim in claims:
            self._settle(claim)

    @retry_on_disconnect
    def merge_sections(
        self, sections: Sequence[tuple[Claim, Section]]
    ) -> list[tuple[Claim, Section]]:
        with self._storing([claim.id for claim, _ in sections]):
            left = super().merge_sections(sections)
        for claim, section in sections:
            if (claim, section) not in left:
                self._settle(claim)
        return left

    @retry_on_disconnect
    def record(self, claim: Claim, outcome: Unchanged | Moved | Mirror | Skipped | PutOff) -> None:
        if isinstance(outcome, PutOff):
            self._waiting.again(claim.id, _PUT_OFF_SECONDS)
        elif isinstance(outcome, Unchanged):
            self.record_unchanged([claim])
        else:
            with self._storing([claim.id]):
                super().record(claim, outcome)
            self._settle(claim)

    @contextmanager
    def _storing(self, sites: Sequence[int]) -> Iterator[None]:
        with _keeping_places(self.db, sites):
            yield
            membership.follow_moves(self.db, self._graph, self._rules, self._run)

    def _settle(self, claim: Claim) -> None:
        self.settled.add(claim.id)
        query = "SELECT id FROM sites WHERE domain = (SELECT moved_to FROM sites WHERE id = ?)"
        if new_place := self.db.value(query, claim.id):
            self._waiting.add(new_place)


class _FrozenGraph(Graph):
    def replace_links(self, links: Mapping[int, Links]) -> None:
        """Links can be lost, but none is followed."""
        super().replace_links({site: its for site, its in links.items() if not its.urls})


class _Unconfirmed(Unconfirmed):
    def retract(self, false_answer: Answer) -> None:
        with _keeping_places(self._db, [visit.claim.id for visit in self.visits]):
            super().retract(false_answer)


def _run_of_a_check(db: Database) -> runs.Run:
    last = runs.last_run(db)
    return runs.Run(
        id=CHECK_RUN,
        command="",
        limited=False,
        depth=None,
        pages=1,  # and a site that was read more deeply is so again
        posts=last.posts if last else runs.DEFAULT_POSTS,
        only_blogs=bool(last and last.only_blogs),
        refresh_days=0,
        forever=False,
        started_at=time.time(),
        finished=False,
    )


@contextmanager
def _keeping_places(db: Database, sites: Sequence[int]) -> Iterator[None]:
    """A transaction after which these sites are due when they were, or sooner if they failed."""
    with db.transaction():
        places = db.rows(
            f"SELECT state, at, priority, id FROM sites WHERE id IN ({marks(sites)})"
            f" OR domain IN (SELECT moved_to FROM sites WHERE id IN ({marks(sites)}))",
            *(*sites, *sites),
        )
        yield
        for state, at, priority, site in places:
            if priority == -CHECK_RUN:  # a move led here, so its links are yet to be read
                db.run("UPDATE sites SET at = 0 WHERE id = ? AND state = 'done'", site)
                continue
            db.run(
                "UPDATE sites SET state = ?, at = ?, priority = ? WHERE id = ?"
                " AND state <> 'excluded' AND (state <> 'failed' OR ? NOT IN ('done', 'failed'))",
                *(state, at, priority, site, state),
            )
