"""Copying a crawl from SQLite into PostgreSQL."""

from itertools import islice

from aggregator.errors import InputError
from aggregator.store.db.database import Database, marks
from aggregator.store.directory.search_index import catch_up
from aggregator.store.queue import workers

_WITH_SERIAL_ID = ("sites", "runs", "stale_topics", "changes")
_TABLES = (
    *_WITH_SERIAL_ID,
    *"checkpoints links listings readings posts filings topics".split(),
    *"curation members traces ignored facts".split(),
)
_BATCH = 2000


def transfer(source: Database, target: Database) -> None:
    """All of it or none. The search index is built anew."""
    with source.transaction(), target.transaction():
        if workers.any_alive(source):
            raise InputError(f"a crawl is running in {source.driver.name}: stop it first")
        if target.value("SELECT 1 FROM sites LIMIT 1"):
            raise InputError(f"{target.driver.name} already holds a crawl: give an empty database")
        for table in _TABLES:
            target.run(f"DELETE FROM {table}")
            names = [n for (n,) in source.rows("SELECT name FROM pragma_table_info(?)", table)]
            columns = ", ".join(names)
            rows = source.stream(f"SELECT {columns} FROM {table}")
            while batch := list(islice(rows, _BATCH)):
                target.run_many(f"INSERT INTO {table} ({columns}) VALUES ({marks(names)})", batch)
        for table in _WITH_SERIAL_ID:
            target.rows(
                f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}"
            )
        target.run("INSERT INTO unindexed (site) SELECT site FROM listings")
        target.run("DELETE FROM facts WHERE name = 'lines'")  # so the files are written afresh
    target.run("ANALYZE")
    catch_up(target)
