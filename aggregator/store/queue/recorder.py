"""Storing what came of a visit."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from aggregator.models.outcomes import (
    NOT_A_BLOG,
    SAME_BLOG,
    Claim,
    Mirror,
    Moved,
    PutOff,
    Read,
    Skipped,
    Unchanged,
)
from aggregator.models.site import Site
from aggregator.store.db.database import Database, retry_on_disconnect
from aggregator.store.directory import health, listings, posts, traces
from aggregator.store.queue import merging, moving, runs, setbacks
from aggregator.store.queue.graph import Graph
from aggregator.store.queue.settling import DAY, finish, read_in_full_next, rest
from aggregator.system import timestamp
from aggregator.text.document import Content

logger = logging.getLogger(__name__)

_PUT_OFF_PER_SECOND = 100


@dataclass(slots=True)
class RunCounts:
    """What a run has done, for its summary."""

    newly_listed: int = 0
    revisited: int = 0
    not_blogs: int = 0
    seeds_skipped: list[str] = field(default_factory=list)

    def count(self, *, is_revisit: bool) -> None:
        if is_revisit:
            self.revisited += 1
        else:
            self.newly_listed += 1

    def add(self, other: "RunCounts") -> None:
        self.newly_listed += other.newly_listed
        self.revisited += other.revisited
        self.not_blogs += other.not_blogs
        self.seeds_skipped += other.seeds_skipped


class Listing(NamedTuple):
    """A site that has been read, with what the pipelines made of it."""

    claim: Claim
    read: Read
    record: Site
    text: Content


class Recorder:
    """Stores the outcome of a visit, together with the links and the queue state it leads to."""

    def __init__(self, db: Database, graph: Graph, run: runs.Run) -> None:
        self.db = db
        self._graph = graph
        self._run = run
        self._put_off_until = 0.0
        self.counts = RunCounts()

    @retry_on_disconnect
    def list_sites(self, entries: Sequence[Listing]) -> list[Site | None]:
        """Each as its curator has it. None, and queued again, if the run has filled up."""
        db, counts = self.db, RunCounts()
        sites: list[Site | None] = []
        # A site's own rows need no lock, so workers write those side by side.
        with db.transaction(lock_later=True):
            saved = [listings.save(db, e.claim.id, e.record, e.text, e.read) for e in entries]
            db.driver.lock()
            newcomers = [
                claim.id
                for (claim, *_), (is_new, _) in zip(entries, saved, strict=True)
                if is_new and not claim.is_member
            ]
            too_many = newcomers[runs.take_places(db, self._run, len(newcomers)) :]
            for (claim, read, _, _), (is_new, site) in zip(entries, saved, strict=True):
                if claim.id in too_many:
                    listings.unlist(db, claim.id)
                    db.run("UPDATE sites SET state = 'queued' WHERE id = ?", claim.id)
                    sites.append(None)
                else:
                    self._settle_listed(claim, read)
                    site["status"] = health.note_alive(
                        db, claim.id, site["last_posted"], is_new=is_new
                    )
                    counts.count(is_revisit=not is_new)
                    sites.append(site)
            for entry, listed in zip(entries, sites, strict=True):
                if listed:
                    merging.settle_folders(db, entry.claim, entry.read)
        self.counts.add(counts)
        return sites

    def _settle_listed(self, claim: Claim, read: Read) -> None:
        if claim.posts:
            posts.save(self.db, claim.id, read.fields["posts"], claim.posts)
        if claim.may_follow(read.fields.get("kind", "")):
            self._graph.set_links(claim.id, read.links, read.link_roles)
        else:  # so that a run that does want its links reads it in full
            read_in_full_next(self.db, claim)
        if claim.trouble.reason:
            traces.forget(self.db, claim.id)
        finish(self.db, claim, wants_browser=read.wants_browser)
        if read.missed_pages:
            rest(self.db, claim, "failed", DAY)
            logger.log(
                logging.WARNING if claim.is_seed else logging.INFO,
                "%s: %d of its pages failed, so it is read again after a day",
                *(claim.domain, read.missed_pages),
            )

    @retry_on_disconnect
    def merge_section(self, claim: Claim) -> bool:
        """False, to be asked again later, if it has news for a visit that is under way."""
        with self.db.transaction():
            if claim.is_seed and merging.is_under_way(self.db, claim.home.site):
                return False
            finish(self.db, claim, moved_to=claim.home.site)
            merging.merge_section(self.db, self._graph, self._run, claim)
        return True

    @retry_on_disconnect
    def record(self, claim: Claim, outcome: Unchanged | Moved | Mirror | Skipped | PutOff) -> None:
        db = self.db
        with db.transaction():
            match outcome:
                case Unchanged() if not listings.is_listed(db, claim.id):  # merged meanwhile
                    db.run(
                        "UPDATE sites SET state = 'queued' WHERE id = ? AND state <> 'excluded'",
                        claim.id,
                    )
                case Unchanged():
                    last_posted = db.value(
                        "UPDATE listings SET fetched_at = ? WHERE site = ? RETURNING last_posted",
                        *(timestamp(), claim.id),
                    )
                    finish(db, claim)
                    health.note_alive(db, claim.id, last_posted, is_new=False)
                    self.counts.revisited += 1
                case Moved():
                    self._move(claim, outcome)
                case Mirror():
                    merging.reopen(db, outcome.of.likely_site, self._run)
                    self._move(claim, Moved(outcome.of, is_same_blog=True), SAME_BLOG)
                case Skipped():
                    self._skip(claim, outcome)
                case PutOff():
                    # Spread out, or a long line would come back all at once to be sent off again.
                    self._put_off_until = max(self._put_off_until, time.monotonic())
                    self._put_off_until += 1 / _PUT_OFF_PER_SECOND
                    rest(db, claim, "put_off", self._put_off_until - time.monotonic())

    def _skip(self, claim: Claim, outcome: Skipped) -> None:
        if claim.is_seed:
            self.counts.seeds_skipped.append(f"{claim.domain}: {outcome.reason}")
        if outcome.reason == NOT_A_BLOG:
            self.counts.not_blogs += 1
        setbacks.skip(self.db, self._graph, claim, outcome)

    def _move(self, claim: Claim, move: Moved, how: str = "redirects to") -> None:
        db = self.db
        if obstacle := moving.obstacle(db, claim, move):
            self._skip(claim, obstacle)
            return
        name, _ = moving.new_name(move)
        reason = f"{how} {name}"
        moving.follow(db, self._graph, self._run, claim, move, reason)
        query = "SELECT reason FROM sites WHERE domain = ? AND state = 'excluded'"
        if claim.is_seed and (excluded := db.value(query, name)):
            self.counts.seeds_skipped.append(f"{claim.domain}: {reason}: {excluded}")
