"""Polite, guarded HTTP. Free of Scrapy."""

from aggregator import __version__

USER_AGENT = f"Aggregator/{__version__} (a Scrapy crawler that files sites by topic)"
ROBOTS_AGENT = "Aggregator"
REQUEST_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "zh-CN,zh;q=0.9,en;q=0.8,*;q=0.5",
}
