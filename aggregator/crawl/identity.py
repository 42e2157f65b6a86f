"""Whether a page is the blog that we knew."""

from collections.abc import Iterable

from aggregator.text.document import Document, Passage, Zone

_OWN_WORDS = (Zone.DESCRIPTION, Zone.HEADING, Zone.BODY)
_LEAST_SHARED_CHARS = 40


def is_same_blog(known: Document, found: Document) -> bool:
    """It has the same title, or most of the same writing."""
    if known.title.casefold() == found.title.casefold():
        return True
    old, new = _lines(known.passages), _lines(found.passages)
    shared = _size(old & new)
    return shared >= _LEAST_SHARED_CHARS and 2 * shared > min(_size(old), _size(new))


def _lines(passages: Iterable[Passage]) -> set[str]:
    return {line for zone, text in passages if zone in _OWN_WORDS for line in text.splitlines()}


def _size(lines: Iterable[str]) -> int:
    return sum(map(len, lines))
