"""The states that a claim can end in."""

import time
from collections import defaultdict
from collections.abc import Sequence

from aggregator.models.outcomes import Claim
from aggregator.store.db.database import Database, marks

DAY = 86400
LONGEST_REST_DAYS = 64


def hold(db: Database, claims: Sequence[Claim]) -> None:
    """Keep other workers from changing these sites. It is the first step of settling them."""
    if not db.driver.has_one_writer:
        ids = [claim.id for claim in claims]
        query = f"SELECT 1 FROM sites WHERE id IN ({marks(ids)}) ORDER BY id"
        db.rows(query + db.driver.for_update("sites"), *ids)


def finish(
    db: Database,
    *claims: Claim,
    reason: str | None = None,
    moved_to: str | None = None,
    wants_browser: bool = False,
) -> None:
    """Leave the sites alone until they are stale."""
    by_pages = defaultdict(list)
    for claim in claims:
        by_pages[claim.pages].append(claim.id)
    for pages, ids in by_pages.items():
        if pages > 1:
            db.run(f"DELETE FROM checkpoints WHERE site IN ({marks(ids)})", *ids)
        db.run(
            "UPDATE sites SET state = 'done', at = ?, pages = ?, reason = ?, moved_to = ?,"
            " wants_browser = ?, failures = 0, failing_since = NULL,"
            " priority = CASE WHEN priority < 0 THEN depth ELSE priority END"
            f" WHERE id IN ({marks(ids)})",
            *(time.time(), pages, reason, moved_to, int(wants_browser), *ids),
        )


def rest(db: Database, claim: Claim, state: str, seconds: float) -> None:
    now = time.time()
    db.run(
        "UPDATE sites SET state = ?, at = ?, tried_at = ? WHERE id = ?",
        *(state, now + seconds, now, claim.id),
    )


def read_in_full_next(db: Database, claim: Claim) -> None:
    db.run("UPDATE readings SET validators = '{}' WHERE site = ?", claim.id)
