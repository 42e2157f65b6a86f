"""The canonical name of a blog that has several."""

from collections.abc import MutableMapping

from aggregator import limits
from aggregator.crawl.feed_links import is_placeholder
from aggregator.crawl.identity import is_mirror
from aggregator.crawl.links import Page
from aggregator.crawl.reader import Elsewhere, SiteReader, VisitContext, address
from aggregator.crawl.validators import instead_of_a_page
from aggregator.net.messages import Busy, FetchError
from aggregator.text.notices import skip_reason
from aggregator.urls import Url


async def find_original(
    home: Page, site: str, context: VisitContext, validators: MutableMapping[str, dict[str, str]]
) -> Url | None:
    """The home page under the canonical name, if that is another and answers with the same blog.

    Of names that call each other canonical, all agree on the shortest. One that fails is added
    to `validators`, so that a revisit notices when it is back.
    """
    homes = {site: home.url}
    url = _canonical_home(home, site)
    for _ in range(limits.NAMES_OF_A_BLOG - 1):
        if url is None or context.rules.exclusion(url.likely_site):
            break
        names = list(homes)
        if known := next((name for name in names if url.belongs_to(name)), None):
            chosen = min(names[names.index(known) :], key=lambda name: (len(name), name))
            return None if chosen == site else homes[chosen]
        reader = SiteReader(context, url.likely_site)
        try:
            page = await reader.read(url, may_detour=True)
        except Elsewhere as move:  # the blog has moved on since
            url = move.url.likely_home
            continue
        except Busy:
            raise
        except FetchError as error:
            validators.update(reader.validators or {address(url): instead_of_a_page(error)})
            break
        if not page.may_be_listed or skip_reason(page.document) or not is_mirror(home, page):
            break
        homes[url.likely_site] = url
        url = _canonical_home(page, url.likely_site)
    return list(homes.values())[-1] if len(homes) > 1 else None


def _canonical_home(page: Page, site: str) -> Url | None:
    url = page.resolve(page.document.canonical) if page.document.canonical else None
    if not url or is_placeholder(url):
        return None
    # Whether a folder is one with the site above it is asked in `sections`.
    if url.site == page.url.site and url.site in (site, url.likely_site):
        return None
    return url.likely_home
