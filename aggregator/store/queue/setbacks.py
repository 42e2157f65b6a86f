"""Storing a visit that gave no record. All belongs inside a transaction."""

import logging
import time
from dataclasses import replace

from aggregator.models.health import Status
from aggregator.models.outcomes import Claim, Skipped
from aggregator.store.db.database import Database
from aggregator.store.directory import health, listings, traces
from aggregator.store.queue.graph import Graph
from aggregator.store.queue.settling import (
    DAY,
    LONGEST_REST_DAYS,
    finish,
    hold,
    read_in_full_next,
    rest,
)

logger = logging.getLogger(__name__)

_FAILURES_TO_UNLIST = 3
_DAYS_FAILING_TO_UNLIST = 7


def skip(db: Database, graph: Graph, claim: Claim, outcome: Skipped) -> None:
    hold(db, [claim])
    if not claim.is_revisit and claim.trouble.reason and _keep_move(db, claim, outcome):
        return
    if outcome.cause in ("spam", "replaced"):
        holds = claim.is_revisit or claim.is_member or outcome.cause == "replaced"
        health.note_replaced(db, claim.id, outcome.reason, holds=holds)
    if health.load(db, claim.id).is_held:
        _keep_held(db, claim, outcome)
    # A resolver may be wrong for a while.
    elif outcome.final and not (claim.is_revisit and outcome.cause == "private"):
        _leave_out(db, graph, claim, outcome)
    else:
        _try_later(db, graph, claim, outcome)


def _keep_move(db: Database, claim: Claim, outcome: Skipped) -> bool:
    """Whether the blog has left this address, and is not to be lost with it."""
    if not traces.new_place(db, claim.id):
        return False
    name = db.value("SELECT moved_to FROM sites WHERE id = ?", claim.id)
    finish(db, claim, reason=claim.trouble.reason, moved_to=name)
    health.note_old_address(db, claim.id, name, outcome.reason)
    return True


def _keep_held(db: Database, claim: Claim, outcome: Skipped) -> None:
    # Another owner's server may call anything unmodified since the old page's date.
    read_in_full_next(db, claim)
    db.run("DELETE FROM checkpoints WHERE site = ?", claim.id)
    _count_failure(db, claim, outcome)
    if outcome.cause not in ("spam", "replaced"):
        health.note_unchecked(db, claim.id, outcome.reason)


def _leave_out(db: Database, graph: Graph, claim: Claim, outcome: Skipped) -> None:
    _note_status(db, claim, outcome)
    if traces.unlist(db, claim.id):
        health.note_gone(db, claim.id, outcome.reason)
    graph.set_links(claim.id, outcome.links, outcome.link_roles)
    finish(db, claim, reason=outcome.reason)


def _try_later(db: Database, graph: Graph, claim: Claim, outcome: Skipped) -> None:
    if not outcome.is_failure:
        db.run("UPDATE sites SET reason = ? WHERE id = ?", outcome.reason, claim.id)
        rest(db, claim, "failed", DAY)
        _note_status(db, claim, outcome)
        return
    failures, days = _count_failure(db, claim, outcome)
    has_failed_long = failures >= _FAILURES_TO_UNLIST and days >= _DAYS_FAILING_TO_UNLIST
    is_news = outcome.cause == "private" and outcome.reason != claim.trouble.reason
    if has_failed_long and not is_news and traces.unlist(db, claim.id):
        health.note_gone(db, claim.id, outcome.reason)
        if claim.is_member:
            logger.warning(
                "%s has been down for %d days (%s), so it is not published until it is back",
                *(claim.domain, days, outcome.reason),
            )
    is_put_off = outcome.cause == "wall" and outcome.retry_in is not None
    if has_failed_long and is_put_off:  # "come back later", for a week
        outcome = replace(outcome, cause="failure")
    is_listed = listings.is_listed(db, claim.id)
    remark = "; not published until it is back" if claim.is_member and not is_listed else ""
    _note_status(db, claim, outcome, remark)
    if not is_listed:
        graph.set_links(claim.id, outcome.links, outcome.link_roles)


def _count_failure(db: Database, claim: Claim, outcome: Skipped) -> tuple[int, float]:
    """Let the site rest. Returns its failures in a row, and the days since the first."""
    now = time.time()
    ((failures, since),) = db.rows(
        "UPDATE sites SET reason = ?, moved_to = NULL, failures = failures + 1,"
        " wants_browser = ?, failing_since = coalesce(failing_since, ?) WHERE id = ?"
        " RETURNING failures, failing_since",
        *(outcome.reason, int(outcome.wants_browser), now, claim.id),
    )
    seconds: float = min(2 ** min(failures - 1, 30), LONGEST_REST_DAYS) * DAY
    if outcome.retry_in is not None:  # taken at its word once, and then as any failure
        seconds = max(outcome.retry_in, seconds if failures > 1 else 0)
    rest(db, claim, "failed", seconds)
    return failures, (now - since) / DAY


def _note_status(db: Database, claim: Claim, outcome: Skipped, remark: str = "") -> None:
    detail = outcome.reason + remark
    if outcome.cause in ("wall", "unchecked"):
        health.note_unchecked(db, claim.id, detail)
    elif outcome.cause != "spam":
        status: Status = "closed" if outcome.cause == "closed" else "failing"
        health.note_down(db, claim.id, status, detail, was_listed=claim.is_revisit)
