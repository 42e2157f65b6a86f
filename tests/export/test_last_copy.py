"""A lost or damaged database costs no file."""

import sqlite3
from contextlib import closing

import pytest

from aggregator.errors import StorageError
from aggregator.export.live import LiveDirectory
from aggregator.store.damage import damage_reported
from tests.support.postgres import on_postgres
from tests.support.project import Project, wait_until


@pytest.fixture
def crawled(web, project):
    web.site("a.test", "b.test", title="甲", text="围棋")
    web.site("b.test", title="乙", text="园艺")
    project.crawl("a.test")
    return project.output / "aggregator.db"


def files(project, *, with_database=True):
    return {
        path: path.read_bytes()
        for path in project.output.rglob("[!.]*")
        if path.is_file() and (with_database or "aggregator.db" not in path.name)
    }


def error_of(project, *words):
    (line,) = project.run(*words, status=1).stderr.splitlines()
    return line


def test_a_lost_database_is_refused_and_both_ways_out_work(web, project, crawled, tmp_path_factory):
    backup = crawled.read_bytes()
    fresh = Project(tmp_path_factory.mktemp("fresh"), web)
    fresh.crawl("a.test", max_sites=1)
    for content, words in [
        (None, project.crawl_command("a.test")),
        (b"", ["status"]),
        (b"", ["export", "markdown"]),
        ((fresh.output / "aggregator.db").read_bytes(), project.crawl_command("a.test")),
        ((fresh.output / "aggregator.db").read_bytes(), ["curate", "star", "a.test"]),
    ]:
        crawled.unlink(missing_ok=True)
        if content is not None:
            crawled.write_bytes(content)
        before = files(project)
        assert "may be the only copy" in error_of(project, *words)
        assert files(project) == before
    crawled.write_bytes(backup)
    project.run("export", "jsonl")
    assert len(project.sites) == 2
    crawled.unlink()
    (project.output / "sites.jsonl").rename(project.output / "old.jsonl")
    project.crawl("b.test")
    assert (list(project.sites), project.topics) == (["b.test"], {"园艺"})


@on_postgres
def test_an_empty_postgresql_is_left_empty_for_a_backup(project, crawled, postgres):
    before = files(project)
    url = project.settings["AGGREGATOR_DATABASE"] = postgres.new_database()
    assert "is empty" in error_of(project, *project.crawl_command("a.test"))
    assert postgres.tables(url) == []
    project.database().close()
    assert "lacks 2 exported sites" in error_of(project, "export", "jsonl")
    assert files(project) == before


def test_a_damaged_row_gives_one_line(project, crawled):
    backup, before = crawled.read_bytes(), files(project, with_database=False)
    for change, words, part in [
        ("listings SET keywords = '[{'", project.crawl_command(), "listing"),
        ("listings SET links = '5'", ["export", "jsonl"], "listing"),
        ("listings SET keywords = '[1]'", ["export", "markdown"], "listing"),
        ("readings SET passages = x'00'", ["search", "围棋"], "text"),
        ("readings SET passages = x'00'", ["rerank"], "text"),
    ]:
        crawled.write_bytes(backup)
        project.sql(f"UPDATE {change}")
        assert f"the {part} of a.test can't be read" in project.run(*words, status=1).stderr
        assert files(project, with_database=False) == before


def test_a_corrupt_page_gives_one_line(project, crawled):
    before = files(project, with_database=False)
    with closing(sqlite3.connect(crawled)) as db:
        query = "SELECT (rootpage - 1) * page_size FROM sqlite_master, pragma_page_size WHERE name = 'readings'"
        ((start,),) = db.execute(query)
    with crawled.open("r+b") as file:
        file.seek(start)
        file.write(b"\xff" * 100)
    for words in (["export", "jsonl"], project.crawl_command(refresh_days=0)):
        assert "malformed" in project.run(*words, status=1).stderr
    assert files(project, with_database=False) == before


def test_the_background_writer_reports_damage(project, crawled):
    project.sql("UPDATE readings SET passages = x'00'")
    project.sql("INSERT INTO unindexed (site) SELECT site FROM listings")
    directory = LiveDirectory(project.output, crawled)
    with pytest.raises(StorageError, match="damaged"):
        wait_until(directory.check)
    with pytest.raises(StorageError, match="damaged"):
        directory.close()


def test_a_bug_is_not_taken_for_damage(crawled):
    with pytest.raises(KeyError), damage_reported(crawled):
        raise KeyError


def test_a_site_taken_back_into_the_queue_is_not_a_lost_one(web, project):
    web.site("a.test", "b.test")
    web.site("b.test")
    project.crawl("a.test")
    # As after a login page, whose answer was listed and exported before it was found out.
    project.sql("DELETE FROM listings WHERE site = 2")
    project.sql("UPDATE sites SET state = 'queued' WHERE id = 2")
    project.run("export", "jsonl")
    assert set(project.sites) == {"a.test"}
