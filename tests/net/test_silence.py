"""A server whose robots.txt never comes, and many requests for it."""

import asyncio

import pytest

from aggregator.net import limiter, silence
from aggregator.net.messages import Query, TimedOut
from aggregator.net.network import Network
from aggregator.urls import parse_url


@pytest.fixture
def statuses(web, monkeypatch):
    """Fetches each group of hosts at once, and the groups in turn. None stands for a timeout."""
    monkeypatch.setenv("no_proxy", "*")
    web.site("slow.test")
    web.add("slow.test", {"/robots.txt": web.stall})
    web.site("fine.test")

    async def status(fetcher, host):
        if host != "slow.test":
            await asyncio.sleep(0.05)  # so that it is sent while the slow one is waited for
        try:
            return (await fetcher.fetch(Query(parse_url(web.url(host))))).status
        except TimedOut:
            return None

    async def fetch(groups):
        async with Network(dns_servers=[web.dns_server], timeout=2).fetcher(bool) as fetcher:
            return [await asyncio.gather(*(status(fetcher, h) for h in hosts)) for hosts in groups]

    return lambda *groups: asyncio.run(fetch(groups))


def test_those_who_wait_share_one_timeout(web, statuses, monkeypatch):
    monkeypatch.setattr(limiter, "LONGEST_HOLD_SECONDS", 0.1)  # however long it takes
    assert statuses(["slow.test"] * 6) == [[None] * 6]
    assert len(web.asked("slow.test")) == 1


def test_after_two_timeouts_it_is_left_alone(web, statuses):
    assert statuses(*[["slow.test", "fine.test"]] * 3) == [[None, 200]] * 3
    assert len(web.asked("slow.test")) == 2


@pytest.mark.parametrize(("others", "seconds"), [([], 30), (["fine.test"], 0)])
def test_it_is_asked_again_if_our_network_may_have_been_down_or_after_a_while(
    web, statuses, monkeypatch, others, seconds
):
    monkeypatch.setattr(silence, "_REMEMBER_SECONDS", seconds)
    answers = iter([web.stall, web.stall, lambda _: ""])
    web.add("slow.test", {"/robots.txt": lambda request: next(answers)(request)})
    assert [slow for slow, *_ in statuses(*[["slow.test", *others]] * 3)] == [None, None, 200]


def test_when_the_first_to_ask_gives_up_another_asks(web, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    answers = iter([web.stall, lambda _: ""])
    web.site("a.test")
    web.add("a.test", {"/robots.txt": lambda request: next(answers)(request)})

    async def fetch():
        async with Network(dns_servers=[web.dns_server]).fetcher(bool) as fetcher:
            query = Query(parse_url(web.url("a.test")))
            first, second = (asyncio.create_task(fetcher.fetch(query)) for _ in range(2))
            while not web.hits:
                await asyncio.sleep(0.01)
            first.cancel()
            return (await second).status

    assert asyncio.run(fetch()) == 200
