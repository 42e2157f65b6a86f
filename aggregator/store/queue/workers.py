"""The processes that are crawling, and what becomes of a dead one's sites.

A killed process is known at once by a lock that ended with it. A machine that has vanished
keeps its lock for a while, so each worker also says every few seconds that it is there.
"""

import time
from collections.abc import Mapping

from aggregator import limits
from aggregator.store.db.database import Database, marks

_HEARTBEAT_SECONDS = 3.0
_SILENT_SECONDS = 40.0
UNDER_WAY = "state <> 'queued' AND state IN ('claimed', 'late')"


def any_alive(db: Database) -> bool:
    return bool(_living(db))


def _living(
    db: Database, known: int | None = None, *, go_by_silence: bool = True
) -> dict[int, int]:
    """The run of each living worker."""
    rows = db.rows(f"SELECT id, run, seen_at, {db.driver.now} - seen_at FROM workers")
    with db.errors():
        return {
            worker: run
            for worker, run, seen_at, silence in rows
            if worker == known
            or not (
                (go_by_silence and silence > _SILENT_SECONDS) or db.driver.has_died(worker, seen_at)
            )
        }


def living_runs(db: Database) -> set[int]:
    return set(_living(db).values())


class Worker:
    """This process. But for `heartbeat`, its methods belong inside the caller's transaction."""

    def __init__(self, db: Database, run: int) -> None:
        self._db = db
        self._run = run
        self.id: int = db.value(
            f"INSERT INTO workers (run, seen_at) VALUES (?, {db.driver.now}) RETURNING id", run
        )
        db.driver.show_presence(self.id)
        self._beaten_at = time.monotonic()
        self._listening_since = float("-inf")
        self.living: dict[int, int] = {}
        """The run of each living worker, this one included."""
        self._remove_dead_workers()

    def heartbeat(self) -> None:
        db, now = self._db, time.monotonic()
        if now - self._beaten_at > _SILENT_SECONDS / 2:
            self._listening_since = now  # the database was away, so the others were silent too
        if now - self._beaten_at > _HEARTBEAT_SECONDS:
            db.share(self._show_life)
            self._beaten_at = now
        else:
            self.living = dict(db.rows("SELECT id, run FROM workers"))

    def _show_life(self) -> None:
        self._db.run(
            f"INSERT INTO workers (id, run, seen_at) VALUES (?, ?, {self._db.driver.now})"
            " ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at",
            *(self.id, self._run),
        )
        self._remove_dead_workers()

    def exchange_tickets(self, servers: Mapping[int, str]) -> list[int]:
        """Stand in line for these servers and no others. Returns the tickets at the front."""
        db, numbers = self._db, list(servers)
        db.lock_names(["tickets"])  # or a ticket could get ahead of one that is being served
        kept = f" AND number NOT IN ({marks(numbers)})" if numbers else ""
        db.run(f"DELETE FROM tickets WHERE worker = ?{kept}", self.id, *numbers)
        db.run_many(
            "INSERT INTO tickets (worker, number, server) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
            [(self.id, *ticket) for ticket in servers.items()],
        )
        rows = db.rows(
            "SELECT number FROM tickets AS ours WHERE worker = ? AND ? >"
            " (SELECT count(*) FROM tickets WHERE server = ours.server AND id < ours.id)",
            *(self.id, limits.REQUESTS_PER_ADDRESS),
        )
        return [number for (number,) in rows]

    def leave(self) -> None:
        self._db.run(f"UPDATE sites SET state = 'queued' WHERE {UNDER_WAY} AND worker = ?", self.id)
        self._db.run("DELETE FROM tickets WHERE worker = ?", self.id)
        self._db.run("DELETE FROM workers WHERE id = ?", self.id)

    def _remove_dead_workers(self) -> None:
        db = self._db
        has_listened = time.monotonic() - self._listening_since > _SILENT_SECONDS / 2
        self.living = _living(db, self.id, go_by_silence=has_listened)
        ids, now = list(self.living), db.driver.now
        gone = f"NOT IN ({marks(ids)})"
        if not db.value(
            f"SELECT 1 FROM workers WHERE id {gone} OR seen_at > {now}"
            f" UNION ALL SELECT 1 FROM tickets WHERE worker {gone}"
            f" UNION ALL SELECT 1 FROM sites WHERE {UNDER_WAY} AND worker {gone} LIMIT 1",
            *(*ids, *ids, *ids),
        ):
            return
        db.require_exclusive()
        # A time from a clock that was ahead would keep a vanished machine's claims until then.
        db.run(f"UPDATE workers SET seen_at = {now} WHERE seen_at > {now}")
        db.run(f"DELETE FROM tickets WHERE worker {gone}", *ids)
        db.run(f"DELETE FROM workers WHERE id {gone}", *ids)
        db.run(f"UPDATE sites SET state = 'queued' WHERE {UNDER_WAY} AND worker {gone}", *ids)
