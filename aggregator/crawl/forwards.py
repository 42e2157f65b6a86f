"""Pages that stand for others: by sending the reader on, or by showing them in frames."""

import string
from urllib.parse import quote

from aggregator.crawl.links import Page
from aggregator.net.messages import Reply
from aggregator.text.document import HEAD_ZONES, Document
from aggregator.text.head import by_refresh
from aggregator.urls import Url

_FORWARDING_PAGE_CHARS = 400  # with more text than this, a page is there to be read


def forward_target(page: Page, reply: Reply) -> Url | None:
    """Where a page leads that is only there to send the reader on."""
    document = page.document
    if document.is_frameset and len(document.frames) == 1:
        target = page.resolve(document.frames[0])  # a domain that masks another
        return target if target and target.site != page.url.site else None
    refresh = by_refresh(reply.headers.get("refresh", "").partition("\n")[0].strip())
    # As in a Location header, the server expects its own bytes back.
    href = quote(refresh, safe=string.punctuation, errors="surrogateescape") or document.forward
    return page.resolve(href) if href and len(document.text) <= _FORWARDING_PAGE_CHARS else None


def merge_frame(outer: Document, frame: Page) -> None:
    inner = frame.document
    has = {zone for zone, _ in outer.passages if zone in HEAD_ZONES}
    outer.title = outer.title or inner.title
    outer.description = outer.description or inner.description
    outer.robots += inner.robots
    outer.passages += [passage for passage in inner.passages if passage[0] not in has]
    outer.comment_text += inner.comment_text
    outer.out_links += [
        link._replace(href=str(url))
        for link in inner.out_links
        if (url := frame.resolve(link.href))
    ]
    outer.anchors += [
        (str(url), text) for href, text in inner.anchors if (url := frame.resolve(href))
    ]
