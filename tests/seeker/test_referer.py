"""Who is told which page led to a request."""

import asyncio

import pytest

from aggregator.net.messages import Query
from aggregator.net.network import Network
from aggregator.seeker.session import Session, referer_header
from aggregator.seeker.variables import Variables
from aggregator.urls import parse_url
from tests.support.web import redirect

SECRETS = Variables(["token"], {"token": "s3cret pass"})


@pytest.mark.parametrize(
    ("page", "url", "told"),
    [
        ("https://a.com/list?p=2#top", "https://a.com/1", "https://a.com/list?p=2"),
        ("http://www.a.com.cn/list", "https://img.a.com.cn/1", "http://www.a.com.cn/list"),
        ("https://a.com/list?t=s3cret%20pass", "https://a.com/1", "https://a.com/"),
        ("https://a.com/list", "http://a.com/1", None),
        ("https://a.com.cn/list", "https://b.com.cn/1", None),
        ("https://ann.github.io/", "https://bo.github.io/", None),
        ("https://ann.wordpress.com/", "https://bo.wordpress.com/", None),
    ],
)
def test_a_referer_stays_within_the_site(page, url, told):
    query = Query(parse_url(url), referer=parse_url(page))
    assert referer_header(query, SECRETS).get("Referer") == told


def test_each_redirect_is_judged_anew_and_the_plans_own_header_wins(web):
    web.add("a.test", {"/1": redirect(web.url("img.a.test", "/2"))})
    web.add("img.a.test", {"/2": redirect(web.url("b.test", "/3"), 307)})
    web.add("b.test", {"/3": "here"})
    page, link = (parse_url(web.url("a.test", path)) for path in ("/list", "/1"))

    async def run():
        network = Network(["127.0.0.1/32"], [web.dns_server], robots_agent=None)
        async with network.fetcher(lambda url: False) as fetcher:
            session = Session(fetcher, {"Referer": "own"}, SECRETS, [page])
            await session.open(Query(link, referer=page))

    asyncio.run(run())
    assert [hit.headers.get("Referer") for hit in web.hits] == ["own", str(page), None]
