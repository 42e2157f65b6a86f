"""The state of a crawl, as `scrapy status` and the web pages show it."""

import re
from collections import Counter
from typing import NamedTuple, TypedDict

from aggregator.store.db.database import Database
from aggregator.store.directory import topics
from aggregator.store.directory.listings import SKIPPED, count_listed, count_marked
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
    """running, stopped, finished, or none."""
    remaining: int | None
    """What is left of the last run's max_sites."""


def status(db: Database) -> Status:
    counts, run = count_sites(db), runs.last_run(db)
    excluded = _reasons(db, "reason IS NOT NULL AND state = 'excluded'")
    crawl = "none" if not run else "finished" if run.finished else "stopped"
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
        crawl="running" if workers.any_alive(db) else crawl,
        remaining=runs.remaining(db, run) if run else None,
    )


def _reasons(db: Database, condition: str) -> dict[str, int]:
    kinds: Counter[str] = Counter()
    for reason, sites in db.rows(
        f"SELECT reason, count(*) FROM sites WHERE {condition} GROUP BY reason"
    ):
        kinds[_DETAILS.sub("", reason).replace("redirects to", "redirects")] += sites
    return dict(kinds.most_common())
