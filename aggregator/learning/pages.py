"""The page to learn from, read and harvested as the plan spider would."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from http.cookiejar import CookieJar
from pathlib import Path
from typing import Any, cast

from lxml.html import HtmlElement

from aggregator import limits
from aggregator.browser.renderer import Renderer
from aggregator.errors import CrawlError, InputError
from aggregator.lists import read_file
from aggregator.net.fetcher import Fetcher
from aggregator.net.messages import FetchError, Query
from aggregator.seeker.element import Element
from aggregator.seeker.harvest import harvest_page
from aggregator.seeker.model import Header, Plan
from aggregator.seeker.requests import PageRequests
from aggregator.seeker.selectors import Selection
from aggregator.seeker.session import Session
from aggregator.seeker.source import Source, decode_page
from aggregator.seeker.variables import Variables
from aggregator.urls import Url, parse_url

UNKNOWN_ADDRESS = cast(Url, parse_url("https://example.invalid/"))
_OWN_ADDRESS = Selection("//link[@rel='canonical']/@href | //meta[@property='og:url']/@content")


@dataclass(frozen=True, slots=True)
class Page:
    url: Url
    markup: str
    content_type: str = ""
    encoding: str | None = None
    """The one that it came in, if that is known."""
    headers: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The answer's, by lower-case name."""

    def source(self, kind: str | None = None, default_encoding: str = "utf-8") -> Source:
        encoding = self.encoding or default_encoding
        return Source(
            self.markup, self.url, content_type=self.content_type, kind=kind, encoding=encoding
        )

    def source_for(self, plan: Plan) -> Source:
        return self.source(plan.header.format, plan.header.encoding)


def html_root(source: Source) -> HtmlElement:
    if isinstance(source.root, Element) and isinstance(source.root.node, HtmlElement):
        return source.root.node
    if source.is_json:
        raise InputError("this is JSON, and not an HTML page")
    raise InputError("this is XML. Plans are learned from HTML and JSON only")


async def fetch_page(
    fetcher: Fetcher,
    query: Query,
    headers: dict[str, str] | None = None,
    renderer: Renderer | None = None,
    wait_for: str | None = None,
    jar: CookieJar | None = None,
) -> Page:
    """`jar` holds the cookies of earlier pages, and gets this one's."""
    session = Session(fetcher, headers or {}, Variables(set(), {}, "utf-8"), [query.url], jar)
    try:
        reply = await session.open(query)
        markup, encoding = decode_page(reply.body, reply.content_type)
        if renderer:
            markup = await renderer.render(reply.url, markup, session.send, wait_for)
    except FetchError as error:
        raise CrawlError(f"{query.url}: {error}") from error
    return Page(reply.url, markup, reply.content_type, encoding, reply.headers)


def saved_page(path: str | Path, url: Url | None) -> Page:
    """At `url`, or else at the address that the page gives as its own."""
    markup, encoding = decode_page(read_file(str(path), "page", limits.PLAN_PAGE_BYTES))
    claimed = map(parse_url, _OWN_ADDRESS.apply(Page(UNKNOWN_ADDRESS, markup).source().root))
    return Page(url or next(filter(None, claimed), UNKNOWN_ADDRESS), markup, encoding=encoding)


def page_requests(header: Mapping[str, Any]) -> PageRequests:
    """The requests that the spider would make for a header that needs no variables."""
    return PageRequests(Header.model_validate(header), Variables(set(), {}), None, ())


def rows_on(page: Page, plan: Plan) -> list[dict[str, Any]]:
    harvest = harvest_page(plan, page.source_for(plan))
    return [row.fields for row in harvest.harvests if row.fields]
