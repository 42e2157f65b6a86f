"""Storing what came of a visit."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from aggregator import limits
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
from aggregator.store.directory import curation, listings, posts
from aggregator.store.directory.moves import later_names
from aggregator.store.queue import merging, runs
from aggregator.store.queue.graph import Graph
from aggregator.store.queue.seeding import seed_sites
from aggregator.system import timestamp
from aggregator.text.document import Content

logger = logging.getLogger(__name__)

DAY = 86400
LONGEST_REST_DAYS = 64
_FAILURES_TO_UNLIST = 3
_DAYS_FAILING_TO_UNLIST = 7
_PUT_OFF_PER_SECOND = 100
_REDIRECT = "redirects to"
_PRIVATE_ADDRESS = "not a public address"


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
            self.db.run("UPDATE readings SET validators = '{}' WHERE site = ?", claim.id)
        self._done(claim, wants_browser=read.wants_browser)
        if read.missed_pages:
            self._rest(claim, "failed", time.time() + DAY)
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
            self._done(claim, moved_to=claim.home.site)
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
                    db.run(
                        "UPDATE listings SET fetched_at = ? WHERE site = ?", timestamp(), claim.id
                    )
                    self._done(claim)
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
                    wait = self._put_off_until - time.monotonic()
                    self._rest(claim, "put_off", time.time() + wait)

    def _done(
        self,
        claim: Claim,
        reason: str | None = None,
        moved_to: str | None = None,
        *,
        wants_browser: bool = False,
    ) -> None:
        if claim.pages > 1:
            self.db.run("DELETE FROM checkpoints WHERE site = ?", claim.id)
        self.db.run(
            "UPDATE sites SET state = 'done', at = ?, pages = ?, reason = ?, moved_to = ?,"
            " wants_browser = ?, failures = 0, failing_since = NULL,"
            " priority = CASE WHEN priority < 0 THEN depth ELSE priority END WHERE id = ?",
            *(time.time(), claim.pages, reason, moved_to, int(wants_browser), claim.id),
        )

    def _rest(self, claim: Claim, state: str, until: float) -> None:
        self.db.run(
            "UPDATE sites SET state = ?, at = ?, tried_at = ? WHERE id = ?",
            *(state, until, time.time(), claim.id),
        )

    def _skip(self, claim: Claim, outcome: Skipped) -> None:
        db, now = self.db, time.time()
        if claim.is_seed:
            self.counts.seeds_skipped.append(f"{claim.domain}: {outcome.reason}")
        if outcome.reason == NOT_A_BLOG:
            self.counts.not_blogs += 1
        if claim.is_revisit and outcome.reason.startswith(_PRIVATE_ADDRESS):
            outcome = replace(outcome, final=False)  # a resolver may be wrong for a while
        if outcome.final:
            listings.unlist(db, claim.id)
            self._graph.set_links(claim.id, outcome.links, outcome.link_roles)
            self._done(claim, outcome.reason)
            return
        if not outcome.is_failure:
            db.run("UPDATE sites SET reason = ? WHERE id = ?", outcome.reason, claim.id)
            self._rest(claim, "failed", now + DAY)
            return
        ((failures, since),) = db.rows(
            "UPDATE sites SET reason = ?, moved_to = NULL, failures = failures + 1,"
            " wants_browser = ?, failing_since = coalesce(failing_since, ?) WHERE id = ?"
            " RETURNING failures, failing_since",
            *(outcome.reason, int(outcome.wants_browser), now, claim.id),
        )
        rest: float = min(2 ** min(failures - 1, 30), LONGEST_REST_DAYS) * DAY
        if outcome.retry_in is not None:  # taken at its word once, and then as any failure
            rest = max(outcome.retry_in, rest if failures > 1 else 0)
        self._rest(claim, "failed", now + rest)
        has_failed_long = now - since >= _DAYS_FAILING_TO_UNLIST * DAY
        if failures >= _FAILURES_TO_UNLIST and has_failed_long and not _is_news(claim, outcome):
            listings.unlist(db, claim.id)
        if not listings.is_listed(db, claim.id):
            self._graph.set_links(claim.id, outcome.links, outcome.link_roles)

    def _move(self, claim: Claim, outcome: Moved, how: str = _REDIRECT) -> None:
        db, target = self.db, outcome.to
        name, home = target.likely_site, target.likely_home
        if outcome.is_to_a_section:
            name, home = target.site, target.home
        moves = 1 + db.value("SELECT moves_here FROM sites WHERE id = ?", claim.id)
        if moves > limits.REDIRECTS or claim.domain in (name, *later_names(db, name)):
            self._skip(claim, Skipped(f"redirect loop through {name}"))
            return
        reason = f"{how} {name}"
        if claim.is_revisit and not (outcome.is_same_blog or _has_persisted(claim, reason)):
            self._skip(claim, Skipped(reason))
            return
        listings.unlist(db, claim.id)
        self._graph.set_links(claim.id, [])
        self._done(claim, reason, moved_to=name)
        if claim.is_seed:  # a seed: what was asked of it is asked of its new name
            pages = [target, *(target._replace(path=u.path, query=u.query) for u in claim.entries)]
            own = [url for url in pages if url.belongs_to(name)]
            seed_sites(db, self._graph, self._run, {name: home}, {name: own}, named=False)
            if excluded := db.value(
                "SELECT reason FROM sites WHERE domain = ? AND state = 'excluded'", name
            ):
                self.counts.seeds_skipped.append(f"{claim.domain}: {reason}: {excluded}")
        else:
            ((depth, found_on),) = db.rows(
                "SELECT depth, found_on FROM sites WHERE id = ?", claim.id
            )
            self._graph.add({name: home}, depth, found_on)
        if outcome.is_same_blog and claim.is_revisit:
            merging.merge_curation(db, claim.id, name, were_both_listed=merging.is_listed(db, name))
        else:
            curation.pass_on(db, claim.id, name, is_same_blog=False)
        merging.note_arrival(db, name, moves, target)


def _is_news(claim: Claim, outcome: Skipped) -> bool:
    """Whether it is a first redirect or private address, which is never the last straw."""
    before = claim.trouble.reason or ""
    return any(
        outcome.reason.startswith(kind) and not before.startswith(kind)
        for kind in (_REDIRECT, _PRIVATE_ADDRESS)
    )


def _has_persisted(claim: Claim, reason: str) -> bool:
    before, _, since = claim.trouble
    days = 0 if since is None else (time.time() - since) / DAY
    return before == reason and days >= limits.DAYS_REDIRECTING_TO_MOVE
