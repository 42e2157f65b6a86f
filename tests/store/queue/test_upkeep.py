"""Ignoring sites, ending runs, and clocks that jump."""

import time

import pytest

from aggregator.models.options import Options, Rules
from aggregator.models.outcomes import PutOff, Skipped
from aggregator.store.queue import runs
from aggregator.store.queue.ending import finishing_last
from aggregator.store.queue.frontier import Frontier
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
    project.crawl(ignore="bad.test", depth=9)
    assert {d: (site["depth"], site["found_on"]) for d, site in project.sites.items()} == {
        "a.test": (0, None), "b.test": (1, "a.test"), "c.test": (2, "b.test"),
        "shared.test": (3, "c.test"), "beyond.test": (4, "shared.test"),
    }  # fmt: skip
    assert "queued.test" not in web.lookups
    project.crawl("bad.test", ignore="unrelated.test")
    assert set(project.sites) == {f"{name}.test" for name in links}
    assert (project.sites["loop.test"]["starred"], project.sites["loop.test"]["depth"]) == (True, 2)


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
