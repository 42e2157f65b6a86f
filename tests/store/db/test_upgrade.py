"""Databases of other releases: an older one opens whole, and a newer one is refused."""

import csv
import json
import re
import shutil
import socket
import sqlite3
from contextlib import closing

import psycopg
import pytest

from aggregator.errors import StorageError
from aggregator.store.db import database
from aggregator.store.db.database import Database
from aggregator.store.db.schema import MIGRATIONS
from tests.store.db.release_0_1_0 import ARGUMENTS, FARM, FOLDER, FORMATS, PORT, fill

TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:]{8}Z")
SITE_LINK = re.compile(r"(?:★ \**)?\[[^]]+]\(http[^)]+\)")

NOTE = "值得常读，it's 100% 好"
# That release told of notes and hidden sites in more places.
PRIVATE = re.compile(
    r'"hidden\.test", |hidden\.test \| |  <key id="note".*\n|<data key="note">.*?</data>'
)


@pytest.fixture
def dump(web, project):
    """Give the project the database of 0.1.0, in its own format, and the web that it crawled."""
    project.output.mkdir()
    if url := project.settings.get("AGGREGATOR_DATABASE"):
        text = (FOLDER / "postgresql.sql").read_text("utf-8")
        with psycopg.connect(url) as connection:
            connection.execute(text)
            version = connection.execute("SELECT version FROM public.aggregator_format").fetchone()
    else:
        text = (FOLDER / "sqlite.sql").read_text("utf-8")
        with closing(sqlite3.connect(project.output / "aggregator.db")) as connection:
            connection.executescript(text)
            version = connection.execute("PRAGMA user_version").fetchone()
    assert version == (2,)
    # As a proxy, our web answers for the stored addresses without needing their port to be free.
    project.environment["http_proxy"] = f"http://127.0.0.1:{web.port}"
    project.environment["https_proxy"] = project.environment["http_proxy"]
    web.port = PORT
    fill(web)
    return text


def stated(folder, name):
    """What a file says, without the times, in which the two old crawls differ."""
    text = TIME.sub("", (folder / name).read_text("utf-8-sig"))
    if folder.is_relative_to(FOLDER):
        text = PRIVATE.sub("", text)
    if name.endswith(".jsonl"):
        return [list(json.loads(line).items()) for line in text.splitlines()]
    if name.endswith(".csv"):
        return list(csv.reader(text.splitlines()))
    return SITE_LINK.findall(text) if name.endswith(".md") else text


def assert_file_says_no_less(project, name):
    old, new = stated(FOLDER / "output", name), stated(project.output, name)
    if name.endswith((".jsonl", ".csv")):  # fields have been added at the end
        new = [row[: len(old[0])] for row in new]
    assert old and new == old, name


def assert_everything_is_found(project, dump):
    answers = json.loads((FOLDER / "answers.json").read_text("utf-8"))
    answers = {question: answer.replace(f" ({NOTE})", "") for question, answer in answers.items()}
    answers["search 值得常读"] = ""
    given = {question: project.run(*question.split()).stdout for question in answers}
    old_status, status = (json.loads(said.pop("status --json")) for said in (answers, given))
    assert given == answers and {name: status[name] for name in old_status} == old_status
    for name in FORMATS:
        project.run("export", name)
    for path in (FOLDER / "output").rglob("[!.]*.*"):
        assert_file_says_no_less(project, path.relative_to(FOLDER / "output").as_posix())
    assert {site["domain"]: site["kind"] == "blog" for site in project.sites.values()} == {
        site["domain"]: bool(site["feeds"]) for site in project.sites.values()
    }
    for site in project.sites.values():
        assert re.search(
            f"listings VALUES ?\\(\\d+, ?'{site['url']}'.*'{site['fetched_at']}'", dump
        )


def assert_the_crawl_goes_on(web, project):
    project.settings["CONCURRENT_REQUESTS"] = 1
    assert "Continuing the unfinished crawl" in project.crawl("seed.test", **ARGUMENTS).stderr
    # Seven were left of max_sites, and the farm's last two wait behind a site found after them.
    # gone.test is due for another try, or not, by today's date.
    read = [hit.host for hit in web.asked(path="/") if hit.host != "gone.test"]
    assert read == ["slow.test", *FARM[:5], "last.test"]
    assert set(project.sites) == {"seed.test", "film.test", "new.test", *read}


@pytest.mark.both_databases
def test_a_database_of_0_1_0_gives_what_that_release_gave(project, dump):
    assert_everything_is_found(project, dump)
    project.run("curate", "show", "hidden.test")
    assert "花园" in project.run("search", "园艺").stdout


@pytest.mark.both_databases
@pytest.mark.usefixtures("dump")
def test_a_crawl_of_0_1_0_goes_on_with_its_ignore_list_and_curation(web, project):
    shutil.copytree(FOLDER / "output", project.output, dirs_exist_ok=True)
    assert_the_crawl_goes_on(web, project)

    web.site("film.test", title="新的胶片日记", text="咖啡，咖啡和陶艺，陶艺。")
    project.sql("UPDATE sites SET at = 0 WHERE state = 'done'")  # all are due for a revisit
    project.crawl()
    film = project.sites["film.test"]
    assert (film["title"], film["starred"]) == ("新的胶片日记", True)
    words = project.words("film.test")
    assert words[0] == "天文" and "陶艺" in words and "咖啡" not in words
    assert project.sites["new.test"]["note"] == NOTE
    assert web.asked("hidden.test", "/") and "hidden.test" not in project.sites
    assert set(FARM) <= set(project.sites)
    assert not [hit for hit in web.hits if hit.host.endswith("spam.test")]
    assert "ignored (spam.test)" in project.run("why", "more.spam.test").stdout
    assert "新的胶片日记" in project.run("search", "陶艺").stdout
    assert not project.run("search", "显影液").stdout


@pytest.mark.both_databases
@pytest.mark.usefixtures("dump")
def test_the_first_change_takes_notes_out_of_the_markdown_of_0_1_0(project):
    def pages_with_the_note():
        return [p for p in project.output.rglob("*.md") if "值得常读" in p.read_text("utf-8")]

    shutil.copytree(FOLDER / "output", project.output, dirs_exist_ok=True)
    with project.database() as db:  # as if it had been written from this very database
        db.set_fact("folder", f"{socket.gethostname()}:{project.output.resolve()}")
    assert pages_with_the_note()
    project.run("curate", "star", "seed.test")
    assert not pages_with_the_note()


def test_a_file_of_0_1_0_moves_into_postgresql(web, project, dump, postgres):
    url = postgres.new_database()
    assert "4 listed, 9 queued" in project.run("migrate", url).stdout
    project.run("export", "jsonl")
    assert_file_says_no_less(project, "sites.jsonl")
    (project.output / "aggregator.db").unlink()
    project.settings["AGGREGATOR_DATABASE"] = url
    assert_everything_is_found(project, dump)
    assert_the_crawl_goes_on(web, project)


def test_a_newer_database_is_refused_untouched(web, project):
    web.site("a.test")
    project.crawl("a.test")
    project.sql("PRAGMA user_version = 99")
    before = {path: path.read_bytes() for path in project.output.rglob("*") if path.is_file()}
    assert "newer release" in project.crawl("a.test", status=1).stderr
    assert {path: path.read_bytes() for path in before} == before


def test_migrations_run_forward_and_whole(tmp_path, monkeypatch):
    with Database(tmp_path / "db") as db:
        db.set_fact("kept", "yes")
    added = "ALTER TABLE facts ADD COLUMN more TEXT"
    monkeypatch.setattr(database, "MIGRATIONS", [*MIGRATIONS, f"{added}; nonsense"])
    with pytest.raises(StorageError):
        Database(tmp_path / "db")
    monkeypatch.setattr(database, "MIGRATIONS", [*MIGRATIONS, added])
    with Database(tmp_path / "db") as db:
        assert db.rows("SELECT * FROM facts") == [("kept", "yes", None)]
