"""Which processes are crawling. Each says so every few seconds."""

import time

from aggregator.store.database import Database

HEARTBEAT_SECONDS = 3.0
SILENT_SECONDS = 30.0


def join(db: Database) -> int:
    return int(db.value("INSERT INTO workers (seen_at) VALUES (?) RETURNING id", time.time()))


def beat(db: Database, worker: int) -> None:
    db.run("UPDATE workers SET seen_at = ? WHERE id = ?", time.time(), worker)


def leave(db: Database, worker: int) -> None:
    db.run("DELETE FROM workers WHERE id = ?", worker)


def any_alive(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM workers WHERE seen_at > ?", time.time() - SILENT_SECONDS))
