"""One page that the user names, outside any crawl."""

import asyncio

from aggregator import limits
from aggregator.crawl.attempts import Attempts
from aggregator.crawl.reader import Elsewhere, SiteReader, VisitContext
from aggregator.encoding import decode
from aggregator.errors import CrawlError, InputError
from aggregator.lists import is_file, read_file
from aggregator.net.fetcher import TooManyRedirects
from aggregator.net.messages import BadPage, FetchError, Unreachable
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
        attempts, moves = Attempts(url), 0
        while moves <= limits.REDIRECTS:
            reader = SiteReader(VisitContext(fetcher), attempts.url.site)
            try:
                return (await reader.read(attempts.url, may_detour=True)).document
            except Elsewhere as move:
                attempts, moves = Attempts(move.url), moves + 1
            except (BadPage, Unreachable) as error:
                attempts.failed(error)
    raise TooManyRedirects
