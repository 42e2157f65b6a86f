"""The statuses that sites get from what release 0.1.0 knew of them."""

import sqlite3
from contextlib import closing

import pytest

from aggregator.models.health import Health
from aggregator.store.db.database import Database
from aggregator.store.directory import health
from tests.store.db.release_0_1_0 import FOLDER

WALL = "turns crawlers away (HTTP 403)"
PARKED = "a parked or for-sale domain"


@pytest.mark.parametrize(
    ("reason", "failures", "moved_to", "status", "detail"),
    [
        (None, 0, None, "ok", ""),
        ("HTTP 500", 2, None, "failing", "HTTP 500"),
        (WALL, 1, None, "ok", f"couldn't check: {WALL}"),
        ("HTTP 429", 1, None, "ok", "couldn't check: HTTP 429"),
        (PARKED, 1, None, "closed", PARKED),
        ("redirects to new.test", 0, "new.test", "moved", "now at new.test"),
    ],
)
def test_status_after_the_upgrade(tmp_path, reason, failures, moved_to, status, detail):
    with closing(sqlite3.connect(tmp_path / "db")) as old, old:
        old.executescript((FOLDER / "sqlite.sql").read_text("utf-8"))
        old.execute(
            "UPDATE sites SET reason = ?, failures = ?, moved_to = ? WHERE domain = 'film.test'",
            (reason, failures, moved_to),
        )
    with Database(tmp_path / "db") as db:
        site = db.value("SELECT id FROM sites WHERE domain = 'film.test'")
        assert health.load(db, site) == Health(status, None, detail, False)
        assert not db.rows("SELECT * FROM changes")
