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
    Section,
    Skipped,
    Unchanged,
)
from aggregator.models.post import newest_first
from aggregator.models.site import Site
from aggregator.store.db.database import Database, marks, retry_on_disconnect
from aggregator.store.directory import health, listings, posts, traces
from aggregator.store.queue import merging, moving, runs, setbacks
from aggregator.store.queue.graph import Graph, Links
from aggregator.store.queue.settling import DAY, finish, hold, read_in_full_next, rest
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
        sites, new = self.db.share(lambda: self._list(entries))
        for claim, read, _, _ in entries:
            if claim.id in sites:
                self.counts.count(is_revisit=claim.id not in new)
                _log_missed_pages(claim, read)
        return [sites.get(entry.claim.id) for entry in entries]

    def _list(self, entries: Sequence[Listing]) -> tuple[dict[int, Site], set[int]]:
        """Returns the records that it has stored, and the sites that had none."""
        db, claims = self.db, [entry.claim for entry in entries]
        hold(db, claims)
        ids = [claim.id for claim in claims]
        new = set(ids) - listings.listed_among(db, ids)
        newcomers = [claim.id for claim in claims if claim.id in new and not claim.is_member]
        places = runs.places_for(db, self._run, len(newcomers))
        if too_many := newcomers[places:]:
            db.run(f"UPDATE sites SET state = 'queued' WHERE id IN ({marks(too_many)})", *too_many)
        kept = [entry for entry in entries if entry.claim.id not in too_many]
        if not kept:
            return {}, new
        sites = listings.save(
            db, {claim.id: listings.Draft(record, text, read) for claim, read, record, text in kept}
        )
        last_posted = {entry.claim.id: entry.record["last_posted"] for entry in kept}
        for site, status in health.note_alive(db, last_posted, new=new).items():
            sites[site]["status"] = status
        self._settle_listed([(claim, read) for claim, read, _, _ in kept])
        runs.take_places(db, self._run, places)
        return sites, new

    def _settle_listed(self, listed: Sequence[tuple[Claim, Read]]) -> None:
        db, written, links = self.db, {}, {}
        finish(db, *(claim for claim, read in listed if not read.wants_browser))
        finish(db, *(claim for claim, read in listed if read.wants_browser), wants_browser=True)
        for claim, read in listed:
            if claim.posts:
                written[claim.id] = newest_first(read.fields["posts"])[: claim.posts]
            if claim.may_follow(read.fields.get("kind", "")):
                links[claim.id] = Links(read.links, read.link_roles)
            else:  # so that a run that does want its links reads it in full
                read_in_full_next(db, claim)
            if claim.trouble.reason:
                traces.forget(db, claim.id)
            if read.missed_pages:
                rest(db, claim, "failed", DAY)
        posts.replace(db, written)
        # Late, since a worker that finds the same new sites waits from here until the end.
        self._graph.replace_links(links)
        merging.settle_folders(db, listed)

    @retry_on_disconnect
    def record_unchanged(self, claims: Sequence[Claim]) -> None:
        """As `record` for each, at little more than the cost of one."""
        if claims:
            self.counts.revisited += self.db.share(lambda: self._renew(claims))

    def _renew(self, claims: Sequence[Claim]) -> int:
        """Returns how many are still listed."""
        db, ids = self.db, [claim.id for claim in claims]
        hold(db, claims)
        update = f"UPDATE listings SET fetched_at = ? WHERE site IN ({marks(ids)})"
        rows = db.rows(f"{update} RETURNING site, last_posted", timestamp(), *ids)
        last_posted: dict[int, str | None] = dict(rows)
        finish(db, *(claim for claim in claims if claim.id in last_posted))
        health.note_alive(db, last_posted)
        db.run_many(
            "UPDATE sites SET state = 'queued' WHERE id = ? AND state <> 'excluded'",
            [(site,) for site in ids if site not in last_posted],  # merged meanwhile
        )
        return len(last_posted)

    @retry_on_disconnect
    def merge_sections(
        self, sections: Sequence[tuple[Claim, Section]]
    ) -> list[tuple[Claim, Section]]:
        """Returns those to bring again later, which have news for a visit that is under way."""
        left = []
        with self.db.transaction():
            for claim, section in sections:
                if claim.is_seed and merging.is_under_way(self.db, claim.home.site):
                    left.append((claim, section))
                else:
                    finish(self.db, claim, moved_to=claim.home.site)
                    merging.merge_section(self.db, self._graph, self._run, claim, section)
        return left

    @retry_on_disconnect
    def record(self, claim: Claim, outcome: Unchanged | Moved | Mirror | Skipped | PutOff) -> None:
        db = self.db
        match outcome:
            case Unchanged():
                self.record_unchanged([claim])
            case Moved():
                with db.transaction():
                    self._move(claim, outcome)
            case Mirror():
                with db.transaction():
                    merging.reopen(db, outcome.of.likely_site, self._run)
                    self._move(claim, Moved(outcome.of, is_same_blog=True), SAME_BLOG)
            case Skipped():
                self._skip(claim, outcome)
            case PutOff():
                # Spread out, or a long line would come back all at once to be sent off again.
                self._put_off_until = max(self._put_off_until, time.monotonic())
                self._put_off_until += 1 / _PUT_OFF_PER_SECOND
                seconds = self._put_off_until - time.monotonic()
                db.share(lambda: rest(db, claim, "put_off", seconds))

    def _skip(self, claim: Claim, outcome: Skipped) -> None:
        self.db.share(lambda: setbacks.skip(self.db, self._graph, claim, outcome))
        if claim.is_seed:
            self.counts.seeds_skipped.append(f"{claim.domain}: {outcome.reason}")
        if outcome.reason == NOT_A_BLOG:
            self.counts.not_blogs += 1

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


def _log_missed_pages(claim: Claim, read: Read) -> None:
    if read.missed_pages:
        logger.log(
            logging.WARNING if claim.is_seed else logging.INFO,
            "%s: %d of its pages failed, so it is read again after a day",
            *(claim.domain, read.missed_pages),
        )
