"""The process that keeps the files and the index of a busy crawl up to date."""

import subprocess
import sys

import pytest

from aggregator.errors import StorageError
from aggregator.export.live import LiveDirectory
from aggregator.store.directory.search_index import backlog
from tests.support.project import is_alive, running, wait_until
from tests.support.searchable import add_site

pytestmark = pytest.mark.both_databases

BUSY_CRAWL = """
import sys
from pathlib import Path
from aggregator.export.live import LiveDirectory
from tests.export.test_upkeep import add_many
location = sys.argv[2] if "://" in sys.argv[2] else Path(sys.argv[2])
add_many(LiveDirectory(Path(sys.argv[1]), location).db)
input()
"""


def add_many(db):
    with db.transaction():
        for n in range(30):
            add_site(db, f"s{n}", "围棋")


def location_of(project):
    return project.settings.get("AGGREGATOR_DATABASE") or project.output / "aggregator.db"


@pytest.fixture
def directory(project):
    opened = LiveDirectory(project.output, location_of(project))
    yield opened
    opened.close()
    assert not running("export.upkeep")


def is_written(project, domain):
    return (project.output / "sites.jsonl").exists() and domain in project.sites


def test_a_few_sites_need_no_process(project, directory):
    add_site(directory.db, "a")
    wait_until(lambda: is_written(project, "a.test"))
    assert not running("export.upkeep")


@pytest.mark.parametrize("dies", [False, True])
def test_later_sites_are_written_and_indexed_even_if_it_dies(project, directory, dies):
    add_many(directory.db)
    process = wait_until(lambda: running("export.upkeep"))
    if dies:
        process.kill()
    add_site(directory.db, "late")
    wait_until(lambda: is_written(project, "late.test") and not backlog(directory.db))
    assert len(project.sites) == 31
    assert is_alive(process) is not dies
    directory.check()


def test_what_it_runs_into_stops_the_crawl(project):
    directory = LiveDirectory(project.output, location_of(project))
    add_many(directory.db)
    wait_until(lambda: running("export.upkeep"))
    with directory.db.transaction():
        add_site(directory.db, "late")
        directory.db.run("ALTER TABLE searchable RENAME TO lost")
    with pytest.raises(StorageError, match="searchable"):
        wait_until(directory.check)
    directory.db.run("ALTER TABLE lost RENAME TO searchable")
    directory.close()
    assert len(project.sites) == 31


def test_it_ends_with_a_killed_crawl(project):
    command = [sys.executable, "-c", BUSY_CRAWL, project.output, location_of(project)]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as crawl:
        process = wait_until(lambda: running("export.upkeep", crawl.pid))
        crawl.kill()
    wait_until(lambda: not is_alive(process))
