"""The tags that a page lists."""

from selectolax.lexbor import LexborHTMLParser

from aggregator.text.document import Document


def most_used_tags(tree: LexborHTMLParser, document: Document) -> list[str]:
    return []
