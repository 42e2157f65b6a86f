"""Filing every site again when a release gives topics other keys."""

from contextlib import suppress

from aggregator.store.db.database import Database
from aggregator.store.db.driver import Unwritable
from aggregator.store.directory import listings, topics
from aggregator.text.topic_names import names_digest

_FACT = "topic names"
_BATCH = 200  # so that a running crawl never waits long for the database


def refile_if_due(db: Database) -> None:
    """If it is cut short, or the disk can only be read, it starts again the next time."""
    if db.fact(_FACT) != names_digest():
        with suppress(Unwritable):
            _refile(db)


def _refile(db: Database) -> None:
    last = 0
    query = "SELECT site FROM listings WHERE site > ? ORDER BY site LIMIT ?"
    while sites := [site for (site,) in db.rows(query, last, _BATCH)]:
        last = sites[-1]
        with db.transaction():
            listings.refile(db, *sites)
    with db.transaction():
        if last:
            # A page may have passed from one key to another. So none is removed for its old
            # key's sake, and the next export looks for strays instead.
            topics.count_all(db)
            db.set_fact("pages", "being written")
        db.set_fact(_FACT, names_digest())
