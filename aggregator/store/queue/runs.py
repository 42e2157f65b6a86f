"""What a run was asked to do, kept so that it can be finished after a stop."""

import time
from collections.abc import Collection
from dataclasses import dataclass

from aggregator.models.options import Options
from aggregator.store.db.database import Database, marks

DEFAULT_MAX_SITES = 1000
DEFAULT_MEMBERS_DEPTH = 1  # their friends, who are the candidates
DEFAULT_POSTS = 20
DEFAULT_REFRESH_DAYS = 30.0
CHECK_RUN = 2**31 - 1
"""The run of a health check. No stored run has this id, so none is joined or finished."""


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    command: str
    limited: bool
    depth: int | None
    pages: int
    posts: int
    only_blogs: bool
    refresh_days: float
    forever: bool
    started_at: float
    finished: bool


_RUNS = (
    "SELECT id, command, remaining IS NOT NULL, depth, pages, posts, only_blogs = 1,"
    " refresh_days, forever = 1, started_at, finished = 1 FROM runs"
)


def last_run(db: Database) -> Run | None:
    rows = db.rows(f"{_RUNS} ORDER BY id DESC LIMIT 1")
    return Run(*rows[0]) if rows else None


def run_to_join(db: Database, options: Options, running: Collection[int]) -> Run | None:
    """The unfinished run of the same command, or of any if this one has no arguments."""
    ids = [options.run] if options.run else [*running, db.value("SELECT max(id) FROM runs") or 0]
    for row in db.rows(f"{_RUNS} WHERE id IN ({marks(ids)}) ORDER BY id DESC", *ids):
        run = Run(*row)
        if not run.finished and options.command in ("", run.command):
            return run
    return None


def start_run(db: Database, options: Options) -> Run:
    previous = last_run(db)
    depth, pages = options.depth, options.pages
    posts, only_blogs = options.posts, options.only_blogs
    if options.members and options.members.entries and not options.seeds:
        depth = DEFAULT_MEMBERS_DEPTH if depth is None else depth
    elif previous and not options.seeds:  # more of the same crawl
        depth = previous.depth if depth is None else depth
        pages = pages or previous.pages
        posts = previous.posts if posts is None else posts
        only_blogs = previous.only_blogs if only_blogs is None else only_blogs
    max_sites = DEFAULT_MAX_SITES if options.max_sites is None else options.max_sites
    db.insert(
        "runs",
        command=options.command,
        remaining=None if options.forever else max_sites or None,
        depth=depth,
        pages=pages or 1,
        posts=DEFAULT_POSTS if posts is None else posts,
        only_blogs=int(bool(only_blogs)),
        refresh_days=DEFAULT_REFRESH_DAYS if options.refresh_days is None else options.refresh_days,
        forever=int(options.forever),
        started_at=time.time(),
    )
    run = last_run(db)
    assert run
    return run


def remaining(db: Database, run: Run) -> int | None:
    """How many more sites the run may list. None if there is no limit."""
    left: int | None = db.value("SELECT remaining FROM runs WHERE id = ?", run.id)
    return left


def places_for(db: Database, run: Run, wanted: int) -> int:
    """How many of `wanted` new sites the run has room for."""
    return min(wanted, remaining(db, run) or 0) if run.limited and wanted else wanted


def take_places(db: Database, run: Run, places: int) -> None:
    """The last step of a transaction, since other workers wait from here until its end."""
    update = "UPDATE runs SET remaining = remaining - ? WHERE id = ? AND remaining >= ?"
    if run.limited and places and not db.run(update, places, run.id, places):
        db.require_exclusive()  # another worker has taken them since `places_for`


def give_back_place(db: Database, run: Run) -> None:
    db.run("UPDATE runs SET remaining = remaining + 1 WHERE id = ?", run.id)


def finish_run(db: Database, run: Run) -> None:
    db.run("UPDATE runs SET finished = 1 WHERE id = ?", run.id)
