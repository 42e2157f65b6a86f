"""Reading needs no room, and a feed without room says so once."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from aggregator.errors import StorageError
from aggregator.store.db.database import Database
from aggregator.store.directory.curate import curate
from tests.store.db.release_0_1_0 import FOLDER
from tests.support.disks import full, read_only, room_for
from tests.support.large_web import grow
from tests.support.web import page

DISKS = pytest.mark.parametrize("disk", [full, read_only])


def answers(project, questions, **options):
    return [project.run(*words.split(), **options).stdout for words in questions]


@DISKS
def test_a_killed_crawl_with_its_index_behind(web, project, disk):
    web.site("a.test", "b.test", "c.test", title="甲", text="围棋")
    web.site("b.test", title="乙", text="围棋<nav>显影液</nav>")
    web.site("c.test", title="丙", text="围棋")
    project.crawl("a.test")
    killed = project.folder / "killed"
    with project.database() as db:
        curate(db, "b.test", "describe", "值得常读")
        curate(db, "c.test", "hide", "")
        db.run("INSERT INTO workers (run, seen_at) VALUES (1, 1e12)")
        # These changes are in the write-ahead log alone.
        shutil.copytree(project.output, killed, ignore=shutil.ignore_patterns("*-shm"))
    questions = ["search 值得常读 显影液", "search 围棋", "status"]
    expected = answers(project, questions)
    assert "乙" in expected[0] and "丙" not in expected[1]
    project.settings["AGGREGATOR_OUTPUT"] = killed
    with disk(killed) as options:
        assert answers(project, questions, **options) == expected


@DISKS
def test_a_database_of_0_1_0(project, disk):
    project.output.mkdir()
    with closing(sqlite3.connect(project.output / "aggregator.db")) as connection:
        connection.executescript((FOLDER / "sqlite.sql").read_text("utf-8"))
        connection.execute("PRAGMA journal_mode = WAL")
    questions = ["search 摄影", "similar seed.test", "why film.test"]
    with disk(project.output) as options:
        found = answers(project, questions, **options)
        project.run("export", "csv", "--to", "elsewhere.csv", **options)
        project.run("curate", "star", "seed.test", status=1, **options)
    assert "山间的暗房" in (project.folder / "elsewhere.csv").read_text()
    assert found == answers(project, questions)


@pytest.mark.parametrize("name", ["feed.jsonl", "feed.csv"])
def test_a_feed_on_a_full_disk(web, project, name):
    grow(web, 60)
    (project.folder / name).symlink_to("/dev/full")
    result = project.run(*project.crawl_command("s0.test"), "-O", name, status=1)
    assert result.stderr == f"error: can't write the feed {name}: No space left on device\n"


@pytest.mark.parametrize("name", ["feed.json", "feed.csv"])
def test_a_plans_feed_on_a_full_disk(web, project, name):
    web.add("a.test", {"/": page("甲", "<p>围棋</p>" * 500)})
    tracks = [{"css": "p", "recycle": True}]
    plan = {"header": {"uri": web.url("a.test")}, "tracks": tracks}
    (project.folder / "p.json").write_text(json.dumps(plan))
    (project.folder / name).symlink_to("/dev/full")
    for options in ({}, room_for(100)):
        result = project.run("crawl", "plan", "-aplan=p.json", "-O", name, status=1, **options)
        (line,) = (one for one in result.stderr.splitlines() if not one.startswith("Carrying on"))
        assert line.startswith("error: can't write")


def test_an_old_sqlite_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StorageError, match=r"3\.35 or later is needed: install"):
        Database(tmp_path / "db")
    assert not any(tmp_path.iterdir())
