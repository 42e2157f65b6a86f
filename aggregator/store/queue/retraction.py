"""Taking back what was stored before it was clear that our network answers for every site."""

from dataclasses import dataclass

from aggregator.models.answers import Answer
from aggregator.models.outcomes import Claim
from aggregator.store.db.database import Database
from aggregator.store.directory import health
from aggregator.store.directory.listings import is_listed, unlist
from aggregator.store.queue import runs
from aggregator.store.queue.graph import cut_off, forget_ways_from
from aggregator.store.queue.recorder import RunCounts

_FALSE_ANSWER = "false answer"
_LAST_OLD_SITE = "last site before the crawl"


@dataclass(frozen=True, slots=True)
class Settled:
    claim: Claim
    answer: Answer | None
    family: str
    at: float
    before: health.Snapshot


class Unconfirmed:
    """A worker's latest visits, which no later one has yet shown to have reached their sites."""

    def __init__(self, db: Database, run: runs.Run, counts: RunCounts, *, is_first: bool) -> None:
        """`is_first` says that no other worker is alive."""
        self._db = db
        self._run = run
        self._counts = counts
        if is_first:
            self.false_answer = None
            db.set_fact(_LAST_OLD_SITE, str(db.value("SELECT max(id) FROM sites") or 0))
        self._last_old_site = int(db.fact(_LAST_OLD_SITE) or 0)
        self.visits: list[Settled] = []

    @property
    def false_answer(self) -> Answer | None:
        """What any worker has found the network to answer in every site's place."""
        stored = self._db.fact(_FALSE_ANSWER)
        return Answer(*stored.split(" ", 1)) if stored else None

    @false_answer.setter
    def false_answer(self, answer: Answer | None) -> None:
        self._db.set_fact(_FALSE_ANSWER, " ".join(answer or ()))

    def add(self, claim: Claim, answer: Answer | None, family: str, at: float) -> None:
        """Before the visit is stored."""
        has_a_past = claim.is_revisit or claim.trouble.reason
        before = health.snapshot(self._db, claim.id) if has_a_past else health.Snapshot()
        self.visits.append(Settled(claim, answer, family, at, before))

    def retract(self, false_answer: Answer) -> None:
        """Queue the sites again, and drop what the false answer listed or led to."""
        db = self._db
        with db.transaction():
            led_to: list[int] = []
            for visit in self.visits:
                site = visit.claim.id
                led_to.append(site)
                if visit.answer == false_answer and not visit.claim.is_revisit:
                    self._unlist(site)
                    led_to += self._detach(site)
                elif visit.answer and visit.answer.kind == "redirect":
                    continue  # to another place, so it is the site's own
                # Of a site that stays listed, the pages after the first may have been false.
                db.run("UPDATE readings SET validators = '{}' WHERE site = ?", site)
                self._queue_again(visit.claim)
                if is_listed(db, site) == visit.claim.is_revisit:  # or what was noted still holds
                    health.restore(db, site, visit.before)
            if false_answer.kind == "redirect":
                portal = db.value("SELECT id FROM sites WHERE domain = ?", false_answer.detail)
                if portal and portal > self._last_old_site:
                    db.run("DELETE FROM links WHERE target = ?", portal)
                    led_to.append(portal)
            while led_to:
                if self._is_stray(site := led_to.pop()):
                    self._unlist(site)
                    led_to += self._detach(site)
                    cut_off(db, [site])
                    health.restore(db, site, health.Snapshot())
        self.visits = []

    def _unlist(self, site: int) -> None:
        if unlist(self._db, site):
            if not self._db.value("SELECT member FROM sites WHERE id = ?", site):
                runs.give_back_place(self._db, self._run)
            self._counts.newly_listed = max(self._counts.newly_listed - 1, 0)

    def _detach(self, site: int) -> list[int]:
        """Returns the sites that it led to."""
        rows = self._db.rows(
            "SELECT target FROM links WHERE source = ? UNION SELECT id FROM sites"
            " WHERE domain = (SELECT moved_to FROM sites WHERE id = ?)",
            *(site, site),
        )
        forget_ways_from(self._db, [site])
        return [target for (target,) in rows]

    def _queue_again(self, claim: Claim) -> None:
        self._db.run(
            "UPDATE sites SET state = 'queued', reason = ?, failures = ?, failing_since = ?,"
            " priority = CASE WHEN ? < 0 THEN ? ELSE priority END"
            " WHERE id = ? AND state <> 'excluded'",
            *(*claim.trouble, claim.priority, claim.priority, claim.id),
        )

    def _is_stray(self, site: int) -> bool:
        return site > self._last_old_site and bool(
            self._db.value(
                "SELECT 1 FROM sites WHERE id = ? AND named + member = 0 AND state <> 'excluded'"
                " AND NOT EXISTS (SELECT 1 FROM links WHERE target = sites.id)"
                " AND NOT EXISTS (SELECT 1 FROM sites AS old WHERE old.moved_to = sites.domain)",
                site,
            )
        )
