"""Pages that are empty until their scripts have run."""

import logging
from dataclasses import replace

from aggregator.browser.renderer import Renderer
from aggregator.crawl.verdict import CHALLENGE, is_notice
from aggregator.net.messages import BadPage, Download, Reply
from aggregator.text.document import HEAD_ZONES, Document, Zone
from aggregator.text.encoding import decode

logger = logging.getLogger(__name__)

_NEXT_TO_NO_TEXT = 40
_NEXT_TO_NO_LINKS = 3
_LITTLE_PROSE = 100


def is_shell(document: Document) -> bool:
    has_many_links = len(document.anchors) >= _NEXT_TO_NO_LINKS
    if not document.has_scripts or (has_many_links and not document.has_empty_mount):
        return False
    shown = [(zone, len(text)) for zone, text in document.passages if zone not in HEAD_ZONES]
    if document.has_empty_mount:  # then a menu and a footer may be there already
        is_empty = sum(size for zone, size in shown if zone is not Zone.CHROME) < _LITTLE_PROSE
    else:
        is_empty = sum(size for _, size in shown) < _NEXT_TO_NO_TEXT
    return is_empty and not is_notice(document, CHALLENGE)  # that is there to keep us out


async def rendered(renderer: Renderer, reply: Reply, download: Download) -> Reply | None:
    """None if the page was too much for the browser."""
    try:
        markup = await renderer.render(reply.url, decode(reply.body, reply.content_type), download)
    except BadPage as error:
        logger.info("%s was not rendered: %s", reply.url, error)
        return None
    headers = {**reply.headers, "content-type": "text/html; charset=utf-8"}
    return replace(reply, headers=headers, body=markup.encode(errors="replace"))
