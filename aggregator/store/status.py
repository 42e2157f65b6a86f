"""The state of a crawl, as `scrapy status` and the web pages show it."""

import re
from collections import Counter
from typing import NamedTuple, TypedDict

from aggregator.store.db.database import Database
from aggregator.store.directory import candidates, topics
from aggregator.store.directory.listings import SKIPPED, count_listed, count_marked, count_shown
from aggregator.store.queue import runs, workers

_DETAILS = re.compile(r" \(.*?\)|: .*|(?<=redirects to) .*|(?<=loop) through .*| in \d+ seconds")


class Counts(NamedTuple):
    listed: int
    queued: int
    further_out: int
    """Known sites beyond the depth of the last run."""
    skipped: int


def count_shells(db: Database) -> int:
    """Sites that were read without the browser that they need."""
    query = "SELECT count(*) FROM sites WHERE wants_browser = 1 AND state <> 'excluded'"
    return int(db.value(query))


def count_sites(db: Database, run: runs.Run | None = None) -> Counts:
    run = run or runs.last_run(db)
    waiting = db.value("SELECT count(*) FROM sites WHERE state = 'queued'")
    further_out = 0
    if run and run.depth is not None:
        further_out = db.value(
            "SELECT count(*) FROM sites WHERE state = 'queued' AND priority > ? AND depth > ?",
            *(run.depth, run.depth),
        )
    under_way = db.value(
        "SELECT count(*) FROM sites"
        " WHERE state <> 'queued' AND state IN ('claimed', 'late', 'put_off')"
    )
    return Counts(
        listed=count_listed(db),
        queued=waiting + under_way - further_out,
        further_out=further_out,
        skipped=db.value(f"SELECT count(*) FROM sites WHERE {SKIPPED}"),
    )


class Keeping(NamedTuple):
    """What needs a keeper's eye."""

    members: int
    members_unlisted: int
    """Those that have no record: not reachable, not yet read, or kept out."""
    failing: int
    """Listed sites whose last visit gave no new record, less the held ones."""
    held: int
    candidates: int
    """0 while there are no members, since every site is published then."""


def count_keeping(db: Database) -> Keeping:
    members = db.value("SELECT count(*) FROM members")
    listed = "SELECT count(*) FROM sites JOIN listings ON site = id WHERE"
    return Keeping(
        members=members,
        members_unlisted=db.value(
            "SELECT count(*) FROM members"
            " WHERE NOT EXISTS (SELECT 1 FROM listings WHERE listings.site = place)"
        ),
        failing=db.value(f"{listed} reason IS NOT NULL AND held = 0"),
        held=db.value(f"{listed} held = 1"),
        candidates=candidates.count(db) if members else 0,
    )


def has_run_out(db: Database, run: runs.Run, counts: Counts) -> bool:
    """Whether `max_sites` has ended a run that had more sites to read."""
    return bool(counts.queued) and runs.remaining(db, run) == 0


class Status(TypedDict):
    listed: int
    hidden: int
    starred: int
    queued: int
    further_out: int
    skipped: int
    excluded: int
    topics: int
    skipped_for: dict[str, int]
    """Reasons, commonest first, without their details."""
    excluded_for: dict[str, int]
    crawl: str
    """running, stopped (by max_sites too), finished, or none."""
    remaining: int | None
    """What is left of the last run's max_sites."""
    published: int
    members: int
    members_unlisted: int
    failing: int
    held: int
    candidates: int


def status(db: Database) -> Status:
    counts, run = count_sites(db), runs.last_run(db)
    excluded = _reasons(db, "reason IS NOT NULL AND state = 'excluded'")
    keeping = count_keeping(db)
    return Status(
        listed=counts.listed,
        hidden=count_marked(db, "hidden"),
        starred=count_marked(db, "starred"),
        queued=counts.queued,
        further_out=counts.further_out,
        skipped=counts.skipped,
        excluded=sum(excluded.values()),
        topics=topics.total(db),
        skipped_for=_reasons(db, SKIPPED),
        excluded_for=excluded,
        crawl=_state(db, run, counts),
        remaining=runs.remaining(db, run) if run else None,
        published=count_shown(db),
        members=keeping.members,
        members_unlisted=keeping.members_unlisted,
        failing=keeping.failing,
        held=keeping.held,
        candidates=keeping.candidates,
    )


def _state(db: Database, run: runs.Run | None, counts: Counts) -> str:
    if workers.living_runs(db) - {runs.CHECK_RUN}:
        return "running"
    if not run:
        return "none"
    return "finished" if run.finished and not has_run_out(db, run, counts) else "stopped"


def _reasons(db: Database, condition: str) -> dict[str, int]:
    kinds: Counter[str] = Counter()
    for reason, sites in db.rows(
        f"SELECT reason, count(*) FROM sites WHERE {condition} GROUP BY reason"
    ):
        kinds[_DETAILS.sub("", reason).replace("redirects to", "redirects")] += sites
    return dict(kinds.most_common())
