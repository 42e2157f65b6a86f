"""One page that the user names, outside any crawl."""

import asyncio

from aggregator import limits
from aggregator.crawl.attempts import reach
from aggregator.crawl.reader import SiteReader, VisitContext
from aggregator.encoding import decode
from aggregator.errors import CrawlError, InputError
from aggregator.lists import is_file, read_file
from aggregator.net.messages import (
    FetchError,
)
from aggregator.net.network import Network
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
        reader = SiteReader(VisitContext(fetcher))
        return (await reach(url, lambda url: reader.read(url, may_detour=True))).document
