"""How far a crawl has come."""

from typing import Literal, NamedTuple

from aggregator.store.database import Database
from aggregator.store.listings import SKIPPED
from aggregator.store.runs import last_run


class Counts(NamedTuple):
    listed: int
    queued: int
    further_out: int
    """Known sites beyond the depth of the last run."""
    skipped: int


def count_listed(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM listings"))


def count_shells(db: Database) -> int:
    """Sites that were read without the browser that they need."""
    query = "SELECT count(*) FROM sites WHERE wants_browser = 1 AND state <> 'excluded'"
    return int(db.value(query))


def count_marked(db: Database, mark: Literal["hidden", "starred"]) -> int:
    return int(
        db.value(f"SELECT count(*) FROM curation JOIN listings USING (site) WHERE {mark} = 1")
    )


def count_shown(db: Database) -> int:
    return count_listed(db) - count_marked(db, "hidden")


def count_sites(db: Database) -> Counts:
    run = last_run(db)
    waiting = db.value("SELECT count(*) FROM sites WHERE state = 'queued'")
    further_out = 0
    if run and run.depth is not None:
        further_out = db.value(
            "SELECT count(*) FROM sites WHERE state = 'queued' AND turn > ? AND depth > ?",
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
