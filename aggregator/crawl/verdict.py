"""Whether a home page is a site to list."""

import re

from aggregator import limits
from aggregator.text.document import Document

# The marks of text decoded in the wrong encoding at some point: �, 锟斤拷, ä¸­æ–‡, ÖÐÎÄ, ????
_GARBLED = re.compile(
    r"锟斤拷|烫烫烫|[Â-ß][\xa0-¿].?[Â-ß][\xa0-¿]|[ä-é][\xa0-¿Œ-™]{1,2}[ä-é]|[¡-ÿ]{6}|^[?\s]{2,}$"
)


def objection(document: Document) -> str | None:
    """The reason to leave the site out, if there is one."""
    title = document.title
    if not title:
        return "no title"
    if len(title) > limits.TITLE_CHARS:
        return f"title too long: over {limits.TITLE_CHARS} characters"
    if _GARBLED.search(title) or title.count("\ufffd") * 4 > len(title):
        return "garbled title"
    return None
