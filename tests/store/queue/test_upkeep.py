"""Ignoring sites, ending runs, and clocks that jump."""

import time

import pytest

from aggregator.models.options import Options, Rules
from aggregator.models.outcomes import Moved, PutOff, Skipped
from aggregator.store.queue import runs
from aggregator.store.queue.ending import finishing_last
from aggregator.store.queue.frontier import Frontier
from aggregator.store.queue.seeding import apply_rules
from aggregator.urls import parse_url
from tests.support.web import redirect

pytestmark = pytest.mark.both_databases


@pytest.fixture
def db(project):
    project.output.mkdir()
    with project.database() as db:
        yield db


def test_ignore_drops_what_only_the_ignored_site_led_to(web, project):
    links = {
        "a": "bad b", "b": "c", "c": "shared", "bad": "only shared old", "only": "loop",
        "loop": "only far", "far": "queued", "shared": "beyond", "beyond": "", "new": "",
    }  # fmt: skip
    for name, targets in links.items():
        web.site(f"{name}.test", *(f"{target}.test" for target in targets.split()))
    web.add("old.test", {"/": redirect(web.url("new.test"))})
    project.crawl("a.test", depth=4)
    project.run("curate", "star", "loop.test")
    assert (
        "Dropped by ignore: 5 listed, 1 queued. "
        "To get them back, crawl with the ignored sites as seeds: bad.test\n"
    ) in project.crawl(ignore="bad.test", depth=9).stdout
    assert {d: (site["depth"], site["found_on"]) for d, site in project.sites.items()} == {
        "a.test": (0, None), "b.test": (1, "a.test"), "c.test": (2, "b.test"),
        "shared.test": (3, "c.test"), "beyond.test": (4, "shared.test"),
    }  # fmt: skip
    assert "queued.test" not in web.lookups
    assert "Dropped" not in project.crawl("bad.test", ignore="unrelated.test").stdout
    assert set(project.sites) == {f"{name}.test" for name in links}
    assert (project.sites["loop.test"]["starred"], project.sites["loop.test"]["depth"]) == (True, 2)


def crawl(db, links, rules=None, **arguments):
    """Visit all that is queued. `links` has the sites that each links to, or its new address."""
    frontier = Frontier(db, Options.parse(arguments), rules or Rules())
    while claims := frontier.claim(10):
        for claim in claims:
            found = links.get(claim.domain, "")
            if isinstance(found, Moved):
                frontier.recorder.record(claim, found)
            else:
                urls = [parse_url(f"http://{name}") for name in found.split()]
                frontier.recorder.record(claim, Skipped("any", urls, final=True))
    frontier.leave(completed=True)
    return {domain for (domain,) in db.rows("SELECT domain FROM sites WHERE state = 'done'")}


@pytest.mark.parametrize("ignored", ["old.test", "hub.test", "old.test,hub.test"])
def test_an_ignored_seed_is_still_a_way_in_under_either_name(db, ignored):
    links = {
        "old.test": Moved(parse_url("http://hub.test")),
        "hub.test": "a.test bad.test",
        "bad.test": "only.test",
    }
    everything = crawl(db, links, seeds="old.test")
    kept = everything - set(ignored.split(","))
    assert crawl(db, links, ignore=ignored) == kept >= {"a.test", "only.test"}
    assert crawl(db, links, ignore="bad.test") == kept - {"bad.test", "only.test"}


def test_only_the_names_given_now_cut_anything_off(db):
    links = {"hub.test": "old.test", "old.test": "kept.test"}
    crawl(db, links, seeds="hub.test")
    with db.transaction():  # as 0.1.0 ignored a site
        apply_rules(db, Rules(), ["old.test"])
    assert "kept.test" in crawl(db, links, Rules(sites_per_domain=60))
    assert "kept.test" in crawl(db, links, ignore="unrelated.test")
    assert "kept.test" not in crawl(db, links, ignore="old.test")


def test_a_cut_off_site_needs_both_a_link_and_the_rules_to_come_back(db):
    links = {"hub.test": "bad.test", "bad.test": "a.farm.test b.farm.test"}
    strict = Rules(sites_per_domain=1)
    crawl(db, links, strict, seeds="hub.test")
    for rules, arguments in [
        (strict, {"ignore": "bad.test"}),
        (None, {}),
        (strict, {}),
        (None, {}),
    ]:
        assert crawl(db, links, rules, **arguments) == {"hub.test"}
    assert crawl(db, links, strict, seeds="bad.test") == {"hub.test", "bad.test", "a.farm.test"}
    assert "b.farm.test" in crawl(db, links)


def test_a_run_can_be_joined_until_the_last_moment(db):
    options = Options.parse({"seeds": "a.test"})
    with finishing_last():
        Frontier(db, options, Rules()).leave(completed=True)
        assert runs.run_to_join(db, options, ())
    assert not runs.run_to_join(db, options, ())


@pytest.mark.parametrize("restarts", [True, False])
def test_a_clock_that_was_ahead_freezes_nothing(db, monkeypatch, restarts):
    options = Options.parse({"seeds": "a.test,b.test,c.test", "refresh_days": "0"})
    ahead = time.time() + 20 * 86400
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: ahead)
        frontier = Frontier(db, options, Rules())
        outcomes = [Skipped("done", final=True), Skipped("failed"), PutOff()]
        for claim, outcome in zip(frontier.claim(3), outcomes, strict=True):
            frontier.recorder.record(claim, outcome)
    if restarts:
        frontier.leave(completed=False)
        frontier = Frontier(db, options, Rules())
    frontier.queue_due_sites()
    claims = frontier.claim(3)
    assert len(claims) == 3
    for claim in claims:
        frontier.recorder.record(claim, Skipped("done", final=True))
    frontier.queue_due_sites()
    assert not frontier.claim(3)


def test_folders_keep_a_place_from_further_sites_but_not_from_their_equals(db):
    frontier = Frontier(db, Options.parse({"seeds": "hub.test", "max_sites": "2"}), Rules())

    def leads_to(claim, *names):
        urls = [parse_url(f"http://{name}") for name in names]
        frontier.recorder.record(claim, Skipped("any", urls, final=True))

    near = ["a.test/x/", "a.test/y/", "a.test/z/", "b.test", "c.test"]
    leads_to(*frontier.claim(10), *near, "d.test")
    claims = frontier.claim(10)
    assert [claim.domain for claim in claims] == [name.rstrip("/") for name in near]
    leads_to(claims[3], "far.test")
    leads_to(claims[4])
    (last,) = frontier.claim(10)
    leads_to(last)
    assert (last.domain, frontier.claim(10)) == ("d.test", [])
