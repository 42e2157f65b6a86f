"""A reply to a page."""

import re

from aggregator.crawl.links import Page
from aggregator.net.messages import BadPage, Reply
from aggregator.strings import one_line
from aggregator.text.markup import parse_html

_PAGE_TYPES = ("text/html", "application/xhtml", "text/plain", "application/octet-stream")
_FOR_ANOTHER_ROBOT = re.compile(r"\s*(?!aggregator|max-|unavailable_after)[\w-]+\s*:")


def to_page(reply: Reply) -> Page:
    kind = reply.content_type.partition(";")[0].strip().lower()
    if kind and not kind.startswith(_PAGE_TYPES):
        raise BadPage(f"not a web page: {one_line(kind)[:60]}")
    markup = reply.text()
    if markup.count("\0", 0, 1000) > 10:
        raise BadPage("not a web page: binary data")
    document = parse_html(markup)
    for line in reply.headers.get("x-robots-tag", "").lower().splitlines():
        if not _FOR_ANOTHER_ROBOT.match(line):
            document.robots += "," + line.replace("aggregator:", "")
    return Page(reply.url, document)
