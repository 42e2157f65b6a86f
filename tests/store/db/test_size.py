"""A database's size follows what is listed, however often that has changed."""

import time

import pytest

from aggregator.export.live import LiveDirectory
from aggregator.store.db.driver import SCOPES
from aggregator.store.directory.search import search
from aggregator.store.directory.search_index import catch_up
from tests.support.project import wait_until
from tests.support.searchable import add_site, post


def index_bytes(db):
    if isinstance(db.location, str):
        db.run(f"VACUUM {', '.join(f'terms_{scope}' for scope in SCOPES)}")  # as a server does
        sizes = [f"SELECT pg_total_relation_size('terms_{scope}')" for scope in SCOPES]
    else:
        sizes = [f"SELECT sum(length(block)) FROM search_{scope}_data" for scope in SCOPES]
    return sum(map(db.value, sizes))


@pytest.mark.both_databases
def test_the_index_does_not_keep_what_was_replaced(project):
    project.output.mkdir()
    sizes = []
    with project.database() as db:
        for turn in range(24):
            text = " ".join(f"w{turn}x{n}" for n in range(2000))
            add_site(db, f"s{turn % 2}", text=text, written=[post(f"p{turn}", turn, text)])
            catch_up(db)
            sizes.append(index_bytes(db))
        assert [len(search(db, f"w{turn}x7")) for turn in (0, 21, 22, 23)] == [0, 0, 1, 1]
    assert max(sizes) < 4 * sizes[1]


def test_the_log_of_a_small_database_is_cut_short_while_a_crawl_runs(tmp_path):
    directory = LiveDirectory(tmp_path, tmp_path / "aggregator.db")
    log = tmp_path / "aggregator.db-wal"

    def is_small_after_a_write():
        directory.db.set_fact("now", str(time.time()))
        return log.stat().st_size < 2**21

    try:
        with directory.db.transaction():
            directory.db.set_fact("large", "x" * 2**22)
        wait_until(is_small_after_a_write)
    finally:
        directory.close()
