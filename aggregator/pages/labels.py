"""What pages and exported files show of a site. The crawl uses this, so it loads no Jinja."""

from aggregator.models.site import Site
from aggregator.store.directory.listings import filings


def topic_words(site: Site) -> list[str]:
    """Its keywords, then its title words."""
    return [word for word, _ in filings(site).values()]


def web_address(url: str) -> str:
    """`url` if it is safe to link to, or else nothing."""
    return url if url.startswith(("http://", "https://")) else ""
