"""The garbage collector runs seldom, so a failed visit must free its pages without it."""

import asyncio
import gc
import weakref
from contextlib import suppress

from aggregator.crawl.attempts import reach
from aggregator.net.messages import BadPage
from aggregator.urls import parse_url


class Body:
    pass


def test_the_pages_of_a_failing_site_are_freed_at_once():
    bodies = []

    async def read(url):
        bodies.append(weakref.ref(body := Body()))
        raise BadPage(f"HTTP 500 with {body}", 500)

    async def visit():
        with suppress(BadPage):
            await reach(parse_url("http://a.test/"), read)

    gc.disable()
    try:
        asyncio.run(visit())
        assert [body() for body in bodies] == [None, None]
    finally:
        gc.enable()
