"""Putting right the times that were stored while the clock was ahead."""

from aggregator import limits
from aggregator.store.db.database import Database
from aggregator.store.queue.settling import DAY, LONGEST_REST_DAYS


def forget_the_future(db: Database, now: float) -> None:
    """When such a site was really visited is unknown, so it is due."""
    future = now + limits.CLOCK_SKEW_SECONDS
    queue = "UPDATE sites SET state = 'queued' WHERE state <> 'queued' AND state = ? AND"
    db.run(f"{queue} at > ?", "done", future)
    db.run(f"{queue} at > ?", "put_off", future)
    db.run(
        f"{queue} (tried_at > ? OR failing_since > ? OR at > ?)",
        *("failed", future, future, future + LONGEST_REST_DAYS * DAY),
    )
    db.run(
        "UPDATE sites SET failing_since = ? WHERE reason IS NOT NULL AND failing_since > ?",
        *(now, future),
    )
    db.run("UPDATE runs SET started_at = ? WHERE started_at > ?", now, future)
