"""A list of members that is on the web: a blog's friend-links page, or a file."""

from aggregator import limits
from aggregator.crawl.attempts import reach
from aggregator.crawl.friends import about_page, named_friends
from aggregator.crawl.links import Page
from aggregator.crawl.reader import Elsewhere, SiteReader, VisitContext
from aggregator.errors import CrawlError
from aggregator.net.chains import follow_redirects, retry
from aggregator.net.messages import BadPage, FetchError, Query, Reply
from aggregator.strings import one_line
from aggregator.text.site_lists.entries import Entry, SiteList, Unreadable
from aggregator.text.site_lists.formats import is_web_page, parse_site_list
from aggregator.urls import Url


async def fetch_members(address: Url, context: VisitContext) -> SiteList:
    """Raises CrawlError unless the list is whole and names a site."""
    try:
        if not address.is_home:
            reply = await reach(address, lambda url: _download(url, context))
            if not is_web_page(reply.text(), reply.content_type):
                return _parse(reply, address)
        return await _read_friends(address, context)
    except Unreadable as error:
        problem = f"{address} {error}"
    except Elsewhere as move:
        problem = f"{address} leads to another site. If that is right, give {move.url} instead"
    except FetchError as error:
        problem = f"can't read {address}: {error}"
    raise CrawlError(f"members: {problem}. The members are as they were")


async def _download(url: Url, context: VisitContext) -> Reply:
    query = Query(url, max_bytes=limits.LIST_FILE_BYTES, must_be_whole=True)
    reply = await follow_redirects(context.fetcher.fetch, query)
    if not reply.ok:
        raise BadPage(f"HTTP {reply.status}", reply.status)
    return reply


def _parse(reply: Reply, address: Url) -> SiteList:
    if reply.truncated:
        raise Unreadable(f"is cut off: {reply.broken or 'it is too large'}")
    return parse_site_list(reply.body, str(address))


async def _read_friends(address: Url, context: VisitContext) -> SiteList:
    reader = SiteReader(context, address.site)
    page = await reach(address, lambda url: reader.read(url, may_detour=True))
    _check(page, reader)
    if page.url.is_home or (page.friends_pages and not page.is_friends_page()):
        page, home = await _friends_page(page, reader)
    else:  # the page itself, to be read beside the home page that has the same footer
        home_reader = SiteReader(context, address.site)
        home = await _home_of(page, home_reader)
        reader, url = SiteReader(context, address.site), page.url
        page = await retry(lambda: reader.read(url, for_links=True, friends_of=home))
    _check(page, reader)
    entries = [
        Entry(friend.home, one_line(friend.name)[: limits.TITLE_CHARS])
        for friend in named_friends(page, home)
        if not context.rules.is_common(friend.home.likely_site)
    ]
    if not entries:
        advice = ", or needs a browser to show them" if reader.wants_browser else ""
        raise Unreadable(f"lists no friends{advice}")
    return SiteList(str(page.url), entries)


async def _friends_page(home: Page, reader: SiteReader) -> tuple[Page, Page | None]:
    """The page that has the blog's friends, and `home` if that is a page of nothing else."""
    if home.friends_pages:  # if it fails, the few friends in a sidebar must not stand in for it
        url = home.friends_pages[0]
        return await retry(lambda: reader.read(url, for_links=True, friends_of=home)), home
    if not named_friends(home) and (about := about_page(home)):
        return await retry(lambda: reader.read(about, for_links=True)), None
    return home, None


async def _home_of(page: Page, reader: SiteReader) -> Page | None:
    try:
        return await retry(lambda: reader.read(page.url.home, may_detour=True))
    except BadPage as error:
        if error.status in (403, 404):  # a blog in a folder may have nothing above it
            return None
        raise


def _check(page: Page, reader: SiteReader) -> None:
    if reader.halves:
        raise Unreadable("is cut off")
    if page.document.spam:
        raise Unreadable(f"is not itself: {page.document.spam}")
