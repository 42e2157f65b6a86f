import json

import pytest

from aggregator.errors import InputError
from aggregator.store.directory import curation, health, listings
from aggregator.store.directory.curate import curate
from aggregator.store.directory.curate_words import site_and_text, sites_and_topic
from tests.support.keeping import make_member
from tests.support.searchable import add_site


@pytest.fixture
def db(project):
    project.output.mkdir()
    with project.database() as db:
        for name in ("a.com", "b.com"):
            add_site(db, name, "胶片", title="原名", description="原话", title_words=["暗房"])
        yield db


def add_member(db, site, *tags):
    make_member(db, site)
    db.run("UPDATE members SET tags = ?", json.dumps(tags))
    listings.refile(db, 1, 2)


def shown(db):
    return {site["domain"]: site for site in listings.records(db)}


@pytest.mark.parametrize(
    ("words", "sites", "topic"),
    [
        (["a.com", "b.com", "编程"], ["a.com", "b.com"], "编程"),
        (["a.com", "https://b.com/", "machine", "learning"], ["a.com", "https://b.com/"], "machine learning"),
        (["a.com", "node.js"], ["a.com"], "node.js"),
        (["a.com", "b.com", "asp.net"], ["a.com", "b.com"], "asp.net"),
        (["a.com", "asp.net core"], ["a.com"], "asp.net core"),
    ],
)  # fmt: skip
def test_sites_are_told_from_the_topic(db, words, sites, topic):
    assert sites_and_topic(db, words) == (sites, topic)


@pytest.mark.parametrize("line", ["a.com b.com", "a.com typo.com 编程", "a.com 编程 b.com"])
def test_an_ambiguous_topic_is_refused(db, line):
    with pytest.raises(InputError, match=r"\.com' a site, or part of the topic"):
        sites_and_topic(db, line.split())


def test_a_second_site_never_slips_into_a_text(db):
    with pytest.raises(InputError, match="--text"):
        site_and_text(db, ["a.com", "b.com", "常看"])
    assert site_and_text(db, ["a.com", "b.com is his too"]) == (["a.com"], "b.com is his too")


def test_the_command_changes_several_sites(project, db):
    project.run("curate", "add-topic", "a.com", "b.com", "编程")
    project.run("curate", "describe", "a.com", "b.com", "--text", "b.com 的朋友")
    for site in project.sites["a.com"], project.sites["b.com"]:
        assert (site["keywords"][0]["word"], site["description"]) == ("编程", "b.com 的朋友")


@pytest.mark.parametrize(("action", "field"), [("rename", "title"), ("describe", "description")])
def test_an_empty_text_undoes_words_for_the_public(db, action, field):
    own = shown(db)["a.com"][field]
    curate(db, "a.com", action, "我的\n说法")
    assert shown(db)["a.com"][field] == "我的 说法"
    curate(db, "a.com", action, "")
    assert shown(db)["a.com"][field] == own


def test_a_note_keeps_its_lines(db):
    curate(db, "a.com", "note", "一\r\n\r\n  二\x1b \n")
    assert curation.notes(db) == {"a.com": "一\n\n  二"}


def test_every_topic_can_be_removed(db):
    add_member(db, 1, "咖啡", "长" * 50)
    filed = listings.filings(shown(db)["a.com"])
    assert {"胶片", "暗房", "咖啡"} <= set(filed)
    for word, _ in filed.values():
        curate(db, "a.com", "remove-topic", word)
    assert not db.rows("SELECT topic FROM filings")


def test_approving_a_candidate_publishes_it(db):
    add_member(db, 1)
    curate(db, "b.com", "approve")
    assert set(shown(db)) == {"a.com", "b.com"}
    curate(db, "b.com", "unapprove")
    assert set(shown(db)) == {"a.com"}


def hold(db, site):
    health.note_replaced(db, site, "another site", holds=True)


def test_approval_is_no_exemption_from_a_later_hold(db):
    add_member(db, 1)
    curate(db, "b.com", "approve")
    hold(db, 2)
    assert set(shown(db)) == {"a.com"} and not health.is_accepted(db, 2)


def test_approving_a_held_member_accepts_its_next_visit_and_no_more(project, db):
    add_member(db, 1)
    hold(db, 1)
    listings.unlist(db, 1)  # it was down for long before its next owner came
    assert "stays held until the next crawl" in project.run("curate", "approve", "a.com").stdout
    assert health.is_accepted(db, 1) and not curation.load(db, 1).approved
    curate(db, "a.com", "unapprove")
    assert not health.is_accepted(db, 1)


def test_a_site_can_be_hidden_before_it_is_read(db):
    db.insert("sites", domain="c.com", home="https://c.com/", state="queued", depth=1, priority=0)
    curate(db, "c.com", "hide")
    add_site(db, "c.com")
    assert set(shown(db)) == {"a.com", "b.com"}
