"""Rendering a page, and keeping the JSON that it loads."""

from dataclasses import dataclass, replace
from http.cookiejar import CookieJar
from typing import NamedTuple

from aggregator.browser.renderer import Renderer
from aggregator.learning.pages import Page
from aggregator.net.fetcher import Fetcher
from aggregator.net.messages import Query, Reply
from aggregator.seeker.script_data import looks_like_json
from aggregator.seeker.session import Session
from aggregator.seeker.source import decode_page
from aggregator.seeker.variables import Variables


class Exchange(NamedTuple):
    query: Query
    answer: Page


@dataclass(frozen=True, slots=True)
class Recording:
    rendered: Page
    exchanges: list[Exchange]
    """In the order of asking."""
    cookies: set[str]
    """The values of the visit's cookies, to know them elsewhere."""


async def record(page: Page, renderer: Renderer, fetcher: Fetcher, jar: CookieJar) -> Recording:
    """Raises as `Renderer.render` does."""
    session = Session(fetcher, {}, Variables(set(), {}), [page.url], jar)
    asked: list[Query] = []
    answers: dict[int, Page] = {}

    async def download(query: Query) -> Reply:
        place = len(asked)
        asked.append(query)
        reply = await session.send(query)
        if reply.ok and not reply.truncated:
            text, encoding = decode_page(reply.body, reply.content_type)
            if looks_like_json(text):
                answers[place] = Page(reply.url, text, reply.content_type, encoding, reply.headers)
        return reply

    markup = await renderer.render(page.url, page.markup, download)
    sent = (pair for query in asked for pair in query.headers.get("Cookie", "").split(";"))
    cookies = {pair.partition("=")[2] for pair in sent} | {cookie.value or "" for cookie in jar}
    exchanges = [Exchange(asked[place], answers[place]) for place in sorted(answers)]
    return Recording(replace(page, markup=markup), exchanges, cookies)
