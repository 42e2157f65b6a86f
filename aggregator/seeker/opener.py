"""From a request to a page that can be searched."""

import asyncio
from collections.abc import Hashable
from functools import partial
from weakref import WeakValueDictionary

from aggregator.browser.renderer import Renderer
from aggregator.net.messages import Query
from aggregator.seeker.browser_paging import Browsing
from aggregator.seeker.model import Header
from aggregator.seeker.paging import Opened
from aggregator.seeker.session import Session
from aggregator.seeker.source import SearcherClass, Source, decode_page
from aggregator.seeker.tables import Guesses
from aggregator.urls import without_www

_WAITING_PER_HOST = 16


class Turns:
    """A semaphore for each key, kept only while it is in use."""

    def __init__(self, at_once: int = 1) -> None:
        self._at_once = at_once
        self._turns: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()

    def __getitem__(self, key: Hashable) -> asyncio.Semaphore:
        return self._turns.setdefault(key, asyncio.Semaphore(self._at_once))


class Opener:
    def __init__(self, header: Header, renderer: Renderer, searcher: SearcherClass) -> None:
        self._header, self._searcher = header, searcher
        self.renderer = renderer
        self._hosts = Turns(_WAITING_PER_HOST)  # the fetcher refuses a long queue
        self._guesses: dict[str, Guesses] = {}

    async def open(
        self,
        session: Session,
        query: Query,
        *,
        kind: str | None,
        wait_for: str | None,
        render: bool = False,
    ) -> Opened:
        async with self._hosts[without_www(query.url.host)]:
            reply = await session.open(query)
        text, encoding = decode_page(reply.body, reply.content_type)
        if render or wait_for or self._header.render:
            text = await self.renderer.render(reply.url, text, session.send, wait_for)
        source = Source(
            text,
            reply.url,
            content_type=reply.content_type,
            kind=kind,
            encoding=encoding or self._header.encoding,
            searcher=self._searcher,
            guesses=self._guesses,
        )
        return Opened(source, reply.headers)

    def browsing(self, session: Session, wait_for: str | None) -> Browsing:
        """For a list that is clicked or scrolled."""
        source = partial(
            Source,
            kind="html",
            encoding=self._header.encoding,
            searcher=self._searcher,
            guesses=self._guesses,
        )
        return Browsing(session, self.renderer, wait_for, source)
