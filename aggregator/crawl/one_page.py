"""One page that the user names, outside any crawl. A home page comes with its posts."""

import asyncio

from aggregator import limits
from aggregator.crawl.attempts import reach
from aggregator.crawl.reader import SiteReader, VisitContext
from aggregator.crawl.visit import Visit
from aggregator.encoding import decode
from aggregator.errors import CrawlError, InputError
from aggregator.lists import is_file, read_file
from aggregator.models.outcomes import Claim, NoAnswer, Read
from aggregator.net.messages import FetchError
from aggregator.net.network import Network
from aggregator.store.queue.runs import DEFAULT_POSTS
from aggregator.text.document import Document
from aggregator.text.markup import parse_html
from aggregator.urls import Url, parse_typed_url


def read_one_page(reference: str, network: Network) -> Document:
    if is_file(reference):
        return parse_html(decode(read_file(reference, "page")[: limits.PAGE_BYTES]))
    url = parse_typed_url(reference)
    if url is None:
        raise InputError(f"{reference!r} is not a web address, nor a file that exists")
    try:
        return asyncio.run(_fetch(url, network))
    except FetchError as error:
        raise CrawlError(f"{reference}: {error}") from None


async def _fetch(url: Url, network: Network) -> Document:
    async with network.fetcher(url.has_server_of) as fetcher:
        context = VisitContext(fetcher)
        if url.is_home and (document := await _visit(url, context)):
            return document
        reader = SiteReader(context)
        page = await reach(url, lambda url: reader.read(url, may_detour=True))
        if page.url.is_home and not (url.is_home and page.url.site == url.site):
            return await _visit(page.url, context) or page.document
        return page.document


async def _visit(home: Url, context: VisitContext) -> Document | None:
    """What a crawl would read of the site. None if it has moved, or would be left out."""
    claim = Claim(id=0, domain=home.site, home=home, posts=DEFAULT_POSTS)
    outcome = await Visit(claim, context, on_stall=lambda: None).run()
    if isinstance(outcome, NoAnswer):
        raise FetchError(outcome.reason)
    return outcome.document if isinstance(outcome, Read) else None
