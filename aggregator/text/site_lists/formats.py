"""Telling a list's format by its content, and reading it."""

from aggregator.encoding import decode
from aggregator.text.site_lists.entries import SiteList
from aggregator.text.site_lists.lines import read_lines


def parse_site_list(content: bytes, source: str) -> SiteList:
    """Raises Unreadable unless it is whole and names a site. `source` is for messages."""
    found = SiteList(source)
    found.extend(read_lines(decode(content)))
    return found
