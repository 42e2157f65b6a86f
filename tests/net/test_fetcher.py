"""What the fetcher remembers of hosts."""

import asyncio
import gc

from aggregator.net import fetcher
from aggregator.net.fetcher import Fetcher, Pace
from aggregator.net.messages import Query, Reply
from aggregator.net.robots import Robots
from aggregator.urls import parse_url


def robots_read(hosts, rules=b""):
    """How often robots.txt is asked for, when each of so many hosts is visited twice in turn."""
    paths = []

    async def download(query):
        paths.append(query.url.path)
        return Reply(query.url, 200, {}, rules)

    async def visit():
        polite = Fetcher(download, "Aggregator", Pace(), {})
        for number in [*range(hosts)] * 2:
            await polite.fetch(Query(parse_url(f"http://s{number}.test/")))

    asyncio.run(visit())
    return paths.count("/robots.txt")


def test_robots_txt_is_read_once_with_many_visits_at_once():
    assert robots_read(1000) == 1000


def test_old_hosts_are_forgotten(monkeypatch):
    monkeypatch.setattr(fetcher, "_REMEMBER_HOSTS", 10)
    assert robots_read(20) == 40


def test_only_so_many_large_files_are_remembered():
    assert robots_read(5, b"#" * 500_000) == 5
    assert robots_read(20, b"#" * 500_000) == 40


def test_a_large_file_is_forgotten_with_its_host(monkeypatch):
    monkeypatch.setattr(fetcher, "_REMEMBER_HOSTS", 10)

    async def download(query):
        return Reply(query.url, 200, {}, b"#" * 4321)

    async def files_held():
        polite = Fetcher(download, "Aggregator", Pace(), {})
        for number in range(50):
            await polite.fetch(Query(parse_url(f"http://s{number}.test/")))
        return sum(type(held) is Robots and held.size == 4321 for held in gc.get_objects())

    assert 0 < asyncio.run(files_held()) <= 10
