"""What a run was asked to do, kept so that it can be finished after a stop."""

import time
from dataclasses import dataclass

from aggregator.crawl.options import Options
from aggregator.store.database import Database

DEFAULT_MAX_SITES = 1000
DEFAULT_REFRESH_DAYS = 30.0


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    command: str
    limited: bool
    depth: int | None
    pages: int
    refresh_days: float
    forever: bool
    started_at: float
    finished: bool


def last_run(db: Database) -> Run | None:
    rows = db.rows(
        "SELECT id, command, remaining IS NOT NULL, depth, pages, refresh_days, forever = 1,"
        " started_at, finished = 1 FROM runs ORDER BY id DESC LIMIT 1"
    )
    return Run(*rows[0]) if rows else None


def continues(run: Run, options: Options) -> bool:
    return not run.finished and options.command in ("", run.command)


def start_run(db: Database, options: Options, previous: Run | None) -> Run:
    depth, pages = options.depth, options.pages
    if previous and not options.seeds:  # more of the same crawl
        depth = previous.depth if depth is None else depth
        pages = pages or previous.pages
    max_sites = DEFAULT_MAX_SITES if options.max_sites is None else options.max_sites
    db.run(
        "INSERT INTO runs (command, remaining, depth, pages, refresh_days, forever, started_at)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        options.command,
        None if options.forever else max_sites or None,
        depth,
        pages or 1,
        DEFAULT_REFRESH_DAYS if options.refresh_days is None else options.refresh_days,
        int(options.forever),
        time.time(),
    )
    run = last_run(db)
    assert run
    return run


def remaining(db: Database, run: Run) -> int | None:
    """How many more sites the run may list. None if there is no limit."""
    left: int | None = db.value("SELECT remaining FROM runs WHERE id = ?", run.id)
    return left


def take_place(db: Database, run: Run) -> bool:
    return not run.limited or bool(
        db.run("UPDATE runs SET remaining = remaining - 1 WHERE id = ? AND remaining > 0", run.id)
    )


def finish_run(db: Database, run: Run) -> None:
    db.run("UPDATE runs SET finished = 1 WHERE id = ?", run.id)
