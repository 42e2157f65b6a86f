"""An address that gives no page becomes a kind of failure, with advice in both languages."""

import asyncio
import socket

import pytest
from scrapy.settings import Settings

from aggregator import config
from aggregator.learning.pages import fetch_page
from aggregator.net.messages import Query
from aggregator.pages.templating import translate
from aggregator.urls import parse_url
from aggregator.web.builder.failures import ADVICE, AddressFailure, explaining, require_page
from tests.support.web import Answer, page, redirect


async def failure(web, address, seconds=60, **options):
    settings = Settings({"AGGREGATOR_DNS_SERVERS": web.dns_server, **options}, "cmdline")
    settings.setmodule("aggregator.settings")
    url, network = parse_url(address), config.network(settings)
    try:
        async with network.fetcher(url.has_server_of) as fetcher, explaining(url, seconds):
            require_page(await fetch_page(fetcher, Query(url)))
    except AddressFailure as error:
        return error.kind
    return None


def test_each_failure_has_its_kind(web):
    challenge = page("Just a moment...", "Enable JavaScript and cookies to continue")
    routes = {
        "/robots.txt": "User-agent: *\nDisallow: /secret",
        "/": page("Shop", "<p>Tea"),
        "/api": Answer("[1]", headers={"Content-Type": "application/json"}),
        "/members": Answer(status=403),
        "/check": challenge,
        "/busy": Answer(status=500),
        "/moved": redirect(web.url("inside.test")),
        "/loop": redirect("/loop"),
        "/report": Answer(b"%PDF-1.7\n", headers={"Content-Type": "application/pdf"}),
        "/logo": Answer(b"\x89PNG\r\n\x1a\n\0\0", headers={"Content-Type": "image/png"}),
        "/data": Answer(b"PK\3\4\0\0", headers={"Content-Type": "application/octet-stream"}),
    }
    web.add("shop.test", routes)
    web.add("down.test", {"/robots.txt": Answer(status=503)})
    web.site("inside.test")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        expected = {
            f"http://127.0.0.1:{closed.getsockname()[1]}/": "dead",
            web.url("nowhere.test"): "unknown",
            web.url("down.test"): "busy",
        }
        for kind, paths in {
            None: "/ /api",
            "robots": "/secret",
            "forbidden": "/members",
            "challenge": "/check",
            "missing": "/gone",
            "busy": "/busy",
            "private": "/moved",
            "other": "/loop",
            "not_a_page": "/report /logo /data",
        }.items():
            expected |= {web.url("shop.test", path): kind for path in paths.split()}

        async def kinds():
            return await asyncio.gather(*(failure(web, address) for address in expected))

        assert dict(zip(expected, asyncio.run(kinds()), strict=True)) == expected
    assert not web.asked("inside.test")


@pytest.mark.parametrize("limit", [{"seconds": 0.2}, {"DOWNLOAD_TIMEOUT": 0.2}])
def test_an_address_that_never_answers_is_slow(web, limit):
    web.add("shop.test", {"/": web.stall})
    assert asyncio.run(failure(web, web.url("shop.test"), **limit)) == "slow"


def test_all_advice_is_translated():
    for advice in ADVICE.values():
        assert translate("zh", advice).format(host="a.test") != advice.format(host="a.test")
