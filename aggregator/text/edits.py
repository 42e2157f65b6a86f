"""Carrying a pipeline's edit of a site's `text` over to its posts, which `text` doesn't hold."""

import re
from collections.abc import Sequence

from aggregator.text.document import POST_ZONES, Content, Passage, Zone, visible_text
from aggregator.text.language import HAN

# A word, or in Chinese each pair of neighbours.
_PIECE = re.compile(rf"(?=([{HAN}]{{2}}))|([^\W{HAN}]+)")
_TAGS = (Zone.POST_TAG, Zone.TAG_PAGE)


def with_text(passages: Sequence[Passage], text: str) -> Content:
    """`text` in place of the page, and the posts less the words that it no longer has."""
    posts = [(zone, part) for zone, part in passages if zone in POST_ZONES]
    if not posts:
        return text
    removed = _pieces(visible_text(passages)) - _pieces(text)
    edited: list[Passage] = [(Zone.BODY, text)]
    for zone, part in posts:
        if zone in _TAGS:
            part = "\n".join(tag for tag in part.split("\n") if removed.isdisjoint(_pieces(tag)))
        else:
            part = _without(part, removed)
        edited.append((zone, part))
    return edited


def _pieces(text: str) -> set[str]:
    return {pair or word.casefold() for pair, word in _PIECE.findall(text) if not word.isdigit()}


def _without(text: str, pieces: set[str]) -> str:
    characters = list(text)
    for found in _PIECE.finditer(text):
        if (piece := found[1] or found[2]).casefold() in pieces:
            characters[found.start() : found.start() + len(piece)] = "…" * len(piece)
    return "".join(characters)
