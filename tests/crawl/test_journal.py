"""Long visits that are stopped."""

import asyncio
import signal
import threading

import pytest

from aggregator import limits
from aggregator.crawl.journal import Journal
from aggregator.crawl.links import to_page
from aggregator.crawl.walk import Walk
from aggregator.models.outcomes import Claim
from aggregator.net.messages import Reply
from aggregator.store.db.database import Database
from aggregator.store.queue.checkpoints import Checkpoints
from aggregator.urls import parse_url
from tests.support.web import Answer, page

PAGES = 120
WORDS = "围棋 天文 园艺 潜水 陶瓷".split()


@pytest.mark.both_databases
def test_a_stopped_visit_ends_as_an_unbroken_one(web, project):
    stops, is_waiting = {50, 90}, threading.Event()

    def answer(request):
        n = int(request.hit.path.strip("/") or 0)
        if request.hit.host == "stopped.test" and n in stops:
            stops.remove(n)
            is_waiting.set()
            return web.stall(request)
        links = "".join(f'<a href="/{child}">→</a>' for child in (2 * n + 1, 2 * n + 2))
        body = f"<p>{WORDS[n * n % 5]}</p>{links}{web.anchors(f's{n}.test')}"
        return Answer(page(f"第{n}篇", body), headers={"ETag": n})

    def result(host):
        site = project.sites[host]
        (reading,) = project.sql(
            "SELECT readings.pages, validators, passages FROM readings JOIN sites ON id = site"
            f" WHERE domain = '{host}'"
        )
        return site["keywords"], site["links"], repr(reading).replace(host, "")

    for host in ("stopped.test", "whole.test"):
        web.add(host, {f"/{n or ''}": answer for n in range(PAGES * 2)})
    command = project.crawl_command("stopped.test", depth=0, pages=PAGES)
    for stop in (signal.SIGKILL, signal.SIGINT):
        with project.start(*command) as process:
            assert is_waiting.wait(60)
            is_waiting.clear()
            process.send_signal(stop)
            process.communicate(timeout=60)
    project.run(*command)
    project.crawl("whole.test", depth=0, pages=PAGES)
    assert result("stopped.test") == result("whole.test")
    assert len(project.sites["stopped.test"]["links"]) == PAGES
    assert len(web.asked("stopped.test")) <= PAGES + 1 + 2 * (limits.CHECKPOINT_PAGES + 2)
    assert project.sql("SELECT site FROM checkpoints") == []


@pytest.fixture
def store(tmp_path):
    with Database(tmp_path / "aggregator.db") as db:
        yield Checkpoints(db)


def journal(store, pages=100):
    return Journal(Claim(1, "a.test", parse_url("http://a.test/"), pages=pages), store)


def write(store, parts):
    async def steps():
        table = (written := journal(store)).table("t", {})
        for part in parts:
            table[str(part)] = part
            for _ in range(limits.CHECKPOINT_PAGES):
                await written.step_done()

    asyncio.run(steps())


def test_a_checkpoint_holds_only_what_is_new(store):
    write(store, range(200))
    sizes = list(map(len, store.load(1)))
    assert max(sizes) < 1.5 * sizes[0]
    assert len(journal(store).table("t", {})) == 200


def test_a_visit_goes_on_from_before_a_damaged_checkpoint(store):
    write(store, range(4))
    store.db.run("UPDATE checkpoints SET content = ? WHERE part = 2", b"junk")
    write(store, [9])
    assert list(journal(store).table("t", {})) == ["0", "1", "9"]


def test_checkpoints_that_no_longer_fit_are_not_used(store, monkeypatch):
    write(store, range(2))
    assert not journal(store, pages=200).table("t", {})
    monkeypatch.setattr("aggregator.limits.CHECKPOINT_DAYS", 0)
    assert not journal(store).table("t", {})
    store.drop_orphans()
    assert store.load(1) == []


def test_a_walk_among_traps_goes_on_as_if_it_had_not_stopped(store, monkeypatch):
    def read(url):
        kind, _, number = url.path.strip("/").partition("/")
        n = int(number or 0)
        hrefs = [f"/post/{min(n + 1, 20)}", f"/copy/{2 * n}", f"/copy/{2 * n + 1}"]
        links = "".join(f'<a href="{href}">→</a>' for href in hrefs[kind == "copy" :])
        markup = page("copy" if kind == "copy" else f"{kind} {n}", links)
        return to_page(Reply(url, 200, {}, markup.encode()))

    async def steps(stops):
        home, done = read(parse_url("http://a.test/")), []
        walk = Walk(home, home.url.site, 100, kept := journal(store if stops else None))
        while url := walk.next_url():
            done.append((url.path, walk.add(url, read(url))))
            await kept.step_done()
            if stops:
                walk = Walk(home, home.url.site, 100, kept := journal(store))
        return done

    monkeypatch.setattr("aggregator.limits.CHECKPOINT_PAGES", 1)
    whole = asyncio.run(steps(stops=False))
    assert "/post/20" in dict(whole)
    assert asyncio.run(steps(stops=True)) == whole
