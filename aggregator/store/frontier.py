"""The queue. A site is claimed, and then settled in one transaction with all that it led to.

Conditions on `state` repeat those of the partial indexes, so that SQLite uses them.
"""

import json
import time
from collections.abc import Iterable
from enum import Enum, auto

from aggregator.crawl.options import Options
from aggregator.crawl.outcomes import Claim
from aggregator.crawl.rules import Rules, turn
from aggregator.lists import packaged_list
from aggregator.store import runs, workers
from aggregator.store.database import Database, Row, marks
from aggregator.store.graph import Graph
from aggregator.store.ledger import DAY, Ledger
from aggregator.store.seeding import apply_rules, plant
from aggregator.urls import Url, parse_typed_url, parse_url

_UNLIMITED = 2**31 - 1


class Beginning(Enum):
    NAMED_SEEDS = auto()
    PACKAGED_SEEDS = auto()
    UNFINISHED_RUN = auto()
    STORED_QUEUE = auto()


class Frontier:
    def __init__(self, db: Database, options: Options, rules: Rules) -> None:
        """Begin a run, or go on with the one that was stopped. No other may be running."""
        self._db = db
        with db.transaction():
            db.run(
                "UPDATE sites SET state = 'queued'"
                " WHERE state <> 'queued' AND state IN ('claimed', 'late', 'put_off')"
            )
            db.run("DELETE FROM workers")
            self._worker, self._beaten_at = workers.join(db), time.time()
            previous = runs.last_run(db)
            resumed = previous if previous and runs.continues(previous, options) else None
            self.rules = apply_rules(db, rules, () if resumed else options.ignore)
            graph = Graph(db, self.rules)
            self.run = resumed or runs.start_run(db, options, previous)
            self.beginning = Beginning.UNFINISHED_RUN if resumed else self._seed(graph, options)
        self.ledger = Ledger(db, graph, self.run)

    def _seed(self, graph: Graph, options: Options) -> Beginning:
        db = self._db
        if options.seeds:
            if not db.value("SELECT 1 FROM sites WHERE state <> 'queued' LIMIT 1"):
                # Packaged seeds that were never reached don't belong in someone's own crawl.
                db.run("DELETE FROM sites WHERE named = 0 AND depth = 0 AND at IS NULL")
            seeds = [seed for seed in options.seeds if seed.site not in options.ignore]
            plant(db, graph, self.run, seeds, named=True)
            return Beginning.NAMED_SEEDS
        if db.value("SELECT 1 FROM sites LIMIT 1"):
            return Beginning.STORED_QUEUE
        packaged = filter(None, map(parse_typed_url, packaged_list("seeds.txt")))
        plant(db, graph, self.run, list(packaged), named=False)
        return Beginning.PACKAGED_SEEDS

    @property
    def is_full(self) -> bool:
        """Whether the run has listed its `max_sites`."""
        return self.run.limited and runs.remaining(self._db, self.run) == 0

    def wake(self) -> None:
        """Queue what has come due: stale listings, failures and sites that were put off."""
        now = time.time()
        # Measured from the start, so that one run never visits a site twice.
        moment = now if self.run.forever else self.run.started_at
        update = (
            "UPDATE sites SET state = 'queued' WHERE state <> 'queued' AND state = ? AND at < ?"
        )
        with self._db.transaction():
            self._db.run(update, "done", moment - self.run.refresh_days * DAY)
            self._db.run(update, "failed", now)
            self._db.run(update, "put_off", now)
            if now - self._beaten_at > workers.HEARTBEAT_SECONDS:
                self._beaten_at = now
                workers.beat(self._db, self._worker)

    def claim(self, most: int, under_way: Iterable[int] = ()) -> list[Claim]:
        """The nearest sites. `under_way` has the turns of visits that may still find links."""
        db, run = self._db, self.run
        depth = _UNLIMITED if run.depth is None else run.depth
        last_turn = min(turn(depth, self.rules.sites_per_domain), _UNLIMITED)
        nearest = min(under_way, default=_UNLIMITED)
        with db.transaction():
            room = self._room()
            if room <= 0 and self.is_full:
                return []
            claims = []
            for row in db.rows(
                "SELECT id, domain, home, depth, found_on, turn, sites.pages, entries, validators"
                " FROM sites LEFT JOIN readings ON site = id WHERE state = 'queued'"
                " AND turn <= ? AND depth <= ? ORDER BY turn, id LIMIT ?",
                *(last_turn, depth, most),
            ):
                claim = self._claim(row)
                nearest = min(nearest, claim.turn)
                # Where places are few, those for the links of nearer sites are kept free.
                too_far = run.limited and claim.turn > max(nearest, 0) + 1
                if too_far or (room <= 0 and not claim.is_revisit):
                    break
                room -= not claim.is_revisit
                claims.append(claim)
            self._set_state("claimed", claims)
        return claims

    def _room(self) -> int:
        if not self.run.limited:
            return _UNLIMITED
        taken: int = self._db.value(
            "SELECT count(*) FROM sites WHERE state <> 'queued' AND state = 'claimed'"
            " AND NOT EXISTS (SELECT 1 FROM listings WHERE site = sites.id)"
        )
        return (runs.remaining(self._db, self.run) or 0) - taken

    def _claim(self, row: Row) -> Claim:
        site, domain, home, depth, found_on, place, pages, entries, validators = row
        return Claim(
            id=site,
            domain=domain,
            home=_url(home),
            depth=depth,
            found_on=found_on,
            turn=place,
            is_revisit=validators is not None,
            pages=max(pages, self.run.pages),
            entries=tuple(map(_url, entries.split())),
            validators=json.loads(validators) if validators and pages >= self.run.pages else {},
        )

    def give_up_place(self, claim: Claim) -> None:
        self._set_state("late", [claim])

    def release(self, claims: Iterable[Claim]) -> None:
        """Back into the queue, as if never tried."""
        self._set_state("queued", list(claims))

    def _set_state(self, state: str, claims: list[Claim]) -> None:
        if ids := [claim.id for claim in claims]:
            self._db.run(
                f"UPDATE sites SET state = ? WHERE id IN ({marks(ids)})"
                " AND state IN ('queued', 'claimed', 'late')",
                *(state, *ids),
            )

    def has_put_off(self) -> bool:
        query = "SELECT 1 FROM sites WHERE state <> 'queued' AND state = 'put_off' LIMIT 1"
        return bool(self._db.value(query))

    def recently_listed(self, most: int) -> list[Url]:
        query = "SELECT url FROM listings ORDER BY site DESC LIMIT ?"
        return [url for (text,) in self._db.rows(query, most) if (url := parse_url(text))]

    def leave(self, *, completed: bool) -> None:
        workers.leave(self._db, self._worker)
        if completed:
            runs.finish_run(self._db, self.run)


def is_seed_server(db: Database, url: Url) -> bool:
    """Whether the user, in this run or an earlier one, named this server as a seed."""
    rows = db.rows("SELECT home, entries FROM sites WHERE domain = ? AND named = 1", url.site)
    return any(url.has_server_of(_url(text)) for row in rows for text in " ".join(row).split())


def _url(stored: str) -> Url:
    url = parse_url(stored)
    assert url, stored
    return url
