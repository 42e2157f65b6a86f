"""The canonical name of a blog that has several."""

from typing import NamedTuple

from aggregator import limits
from aggregator.crawl.feed_links import is_placeholder
from aggregator.crawl.identity import is_mirror
from aggregator.crawl.links import Page
from aggregator.crawl.reader import Elsewhere, SiteReader, VisitContext
from aggregator.net.messages import Busy, FetchError
from aggregator.text.notices import skip_reason
from aggregator.urls import Url


class Canonical(NamedTuple):
    original: Url | None
    down: Url | None = None
    """A name that gave no site to compare with."""


async def find_original(home: Page, site: str, context: VisitContext) -> Canonical:
    """The home page under the canonical name, if that is another and answers with the same blog.

    Of names that call each other canonical, all agree on the shortest.
    """
    homes, down = {site: home.url}, None
    url = _canonical_home(home, site)
    for _ in range(limits.NAMES_OF_A_BLOG - 1):
        if url is None or context.rules.exclusion(url.likely_site):
            break
        names = list(homes)
        if known := next((name for name in names if url.belongs_to(name)), None):
            chosen = min(names[names.index(known) :], key=lambda name: (len(name), name))
            return Canonical(None if chosen == site else homes[chosen])
        try:
            page = await _site_at(url, context)
        except Elsewhere as move:  # the blog has moved on since
            url = move.url.likely_home
            continue
        down = None if page else url
        if not (page and page.may_be_listed and is_mirror(home, page)):
            break
        homes[url.likely_site] = url
        url = _canonical_home(page, url.likely_site)
    return Canonical(list(homes.values())[-1] if len(homes) > 1 else None, down)


async def is_back(url: Url, context: VisitContext) -> bool:
    """Whether a name that was down is worth another look."""
    try:
        return bool(context.rules.exclusion(url.likely_site) or await _site_at(url, context))
    except Elsewhere:
        return True


async def _site_at(url: Url, context: VisitContext) -> Page | None:
    try:
        page = await SiteReader(context, url.likely_site).read(url, may_detour=True)
    except (Elsewhere, Busy):
        raise
    except FetchError:
        return None
    return None if skip_reason(page.document) else page


def _canonical_home(page: Page, site: str) -> Url | None:
    url = page.resolve(page.document.canonical) if page.document.canonical else None
    if not url or is_placeholder(url):
        return None
    # Whether a folder is one with the site above it is asked in `sections`.
    if url.site == page.url.site and url.site in (site, url.likely_site):
        return None
    return url.likely_home
