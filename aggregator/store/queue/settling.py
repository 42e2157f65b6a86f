"""The states that a claim can end in."""

import time

from aggregator.models.outcomes import Claim
from aggregator.store.db.database import Database

DAY = 86400
LONGEST_REST_DAYS = 64


def finish(
    db: Database,
    claim: Claim,
    reason: str | None = None,
    moved_to: str | None = None,
    *,
    wants_browser: bool = False,
) -> None:
    """Leave the site alone until it is stale."""
    if claim.pages > 1:
        db.run("DELETE FROM checkpoints WHERE site = ?", claim.id)
    db.run(
        "UPDATE sites SET state = 'done', at = ?, pages = ?, reason = ?, moved_to = ?,"
        " wants_browser = ?, failures = 0, failing_since = NULL,"
        " priority = CASE WHEN priority < 0 THEN depth ELSE priority END WHERE id = ?",
        *(time.time(), claim.pages, reason, moved_to, int(wants_browser), claim.id),
    )


def rest(db: Database, claim: Claim, state: str, seconds: float) -> None:
    now = time.time()
    db.run(
        "UPDATE sites SET state = ?, at = ?, tried_at = ? WHERE id = ?",
        *(state, now + seconds, now, claim.id),
    )


def read_in_full_next(db: Database, claim: Claim) -> None:
    db.run("UPDATE readings SET validators = '{}' WHERE site = ?", claim.id)
