"""What the server keeps between requests never shows in an answer."""

import json
import shutil

import psutil
import pytest

from aggregator.store.db.database import Database
from aggregator.store.directory import listings
from aggregator.store.directory.curate import curate
from tests.support.project import is_alive
from tests.support.searchable import add_site
from tests.support.serving import api, ask, fill, serving


def found(address):
    return [hit["site"]["domain"] for hit in api(address, "/search?q=test")["hits"]]


@pytest.mark.both_databases
def test_the_counts_to_narrow_by_follow_every_change(project):
    fill(project, {"domain": "a.test", "subjects": ["food"]}, {"domain": "b.test"})
    changes = [
        (lambda db: None, {"food": 1}, {"zh": 2}),
        (lambda db: add_site(db, "c", subjects=["ai"], language="en"), {"ai": 1, "food": 1}, {"zh": 2, "en": 1}),
        (lambda db: curate(db, "a.test", "hide"), {"ai": 1}, {"zh": 1, "en": 1}),
        (lambda db: add_site(db, "b", language="en"), {"ai": 1}, {"en": 2}),
        (lambda db: listings.unlist(db, add_site(db, "c")), {}, {"en": 1}),
    ]  # fmt: skip
    with serving(project) as address, project.database() as db:
        for change, subjects, languages in changes:
            change(db)
            for path in ("/sites", "/search?q=x", "/sites"):  # a search indexes the change
                assert api(address, path)["facets"] == {
                    "subjects": subjects,
                    "languages": languages,
                }


@pytest.mark.parametrize("how", ["anew", "over it"])
def test_a_backup_that_is_put_back_is_read_and_outlasts_the_server(project, how):
    fill(project, {"domain": "old.test"})
    path, backup = project.output / "aggregator.db", project.folder / "backup.db"
    with Database(backup) as db:
        add_site(db, "new")
    with serving(project) as address:
        with project.database() as db:
            add_site(db, "later")
        assert sorted(found(address)) == ["later.test", "old.test"]
        if how == "anew":
            for old in project.output.glob("aggregator.db*"):
                old.unlink()
        shutil.copyfile(backup, path)
        assert found(address) == ["new.test"]
    assert project.sql("SELECT domain FROM sites") == [("new.test",)]


def test_a_disk_that_fills_stops_only_the_changes(project):
    fill(project, {"domain": "a.test"})
    with serving(project) as address:
        children = psutil.Process().children()
        (server,) = (one for one in children if is_alive(one) and "serve" in one.cmdline())
        server.rlimit(psutil.RLIMIT_FSIZE, (20_000, 20_000))
        assert found(address) == ["a.test"]
        refusal = ask(address, "/api/curate", {"domain": "a.test", "action": "star"})
        assert "disk" in json.loads(refusal.text)["error"]


@pytest.mark.both_databases
def test_a_database_that_a_newer_release_has_opened_is_refused(project):
    fill(project, {"domain": "a.test"})
    with serving(project) as address:
        assert found(address) == ["a.test"]
        with project.database() as db:
            db.driver.set_version(99)
        assert "newer release" in json.loads(ask(address, "/api/sites").text)["error"]


@pytest.mark.parametrize("project", ["postgresql"], indirect=True)
def test_a_restart_of_the_database_is_not_noticed(project, postgres):
    fill(project, {"domain": "a.test"})
    with serving(project) as address:
        assert found(address) == ["a.test"]
        postgres.stop()
        postgres.start()
        assert found(address) == ["a.test"]
