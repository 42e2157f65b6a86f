"""The text that a reader sees on a page, and where in it each element stands."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from aggregator.strings import one_line
from aggregator.text.document import Zone
from aggregator.text.layout import Place
from aggregator.text.zones import Attributes

SOFT_GAP = "\x1f"  # a word boundary in alphabets, but none in Chinese
BLOCK_GAP = "\x1e"  # both count as white space
SOFT_GAP_IN_CHINESE = re.compile(f"{SOFT_GAP}(?<=[一-鿿]{SOFT_GAP}){SOFT_GAP}*(?=[一-鿿])")

_LINE_CHARS = 2000
_MOST_PARTS = 40

Span = tuple[int, int]
"""A start and an end in `Outline.text`."""


class Link(NamedTuple):
    node: LexborNode
    href: str
    text: str
    zone: Zone


@dataclass
class Outline:
    """The walk over a page fills it in. The rest is worked out only if it is asked for."""

    chunks: list[str] = field(default_factory=list)
    place_starts: list[tuple[int, Place]] = field(default_factory=lambda: [(0, Zone.BODY)])
    extents: dict[int, tuple[int, int]] = field(default_factory=dict)
    """The chunks of each link, heading and time, and of their ancestors, by `mem_id`."""
    links: list[tuple[LexborNode, tuple[str, str], Zone]] = field(default_factory=list)
    """Each with its `href` and text. Few are worth making a `Link` of."""
    headings: list[LexborNode] = field(default_factory=list)
    times: list[tuple[LexborNode, Attributes]] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        return "".join(self._seen_chunks)

    def span(self, element: LexborNode) -> Span:
        first, last = self.extents.get(element.mem_id, (0, 0))
        return self._offsets[first], self._offsets[last]

    def line(self, span: Span) -> str:
        """The start of its text, with single spaces."""
        text = self.text[span[0] : min(span[1], span[0] + _LINE_CHARS)]
        return one_line(SOFT_GAP_IN_CHINESE.sub("", text))

    def heading_in(self, span: Span) -> Span | None:
        """The first that overlaps it."""
        spans = self._heading_spans
        at = bisect_right(spans, span[0], key=itemgetter(1))
        return spans[at] if at < len(spans) and spans[at][0] < span[1] else None

    def heading_before(self, offset: int) -> Span | None:
        at = bisect_right(self._heading_spans, offset, key=itemgetter(1))
        return self._heading_spans[at - 1] if at else None

    def parts(self, span: Span, zone: Zone) -> list[Span]:
        """What is in one zone, among a span's first few changes of zone."""
        starts, places = self._place_offsets, self.place_starts
        first = bisect_right(starts, span[0]) - 1
        return [
            (max(starts[at], span[0]), min(starts[at + 1], span[1]))
            for at in range(first, min(bisect_left(starts, span[1]), first + _MOST_PARTS))
            if places[at][1] is zone
        ]

    @cached_property
    def _seen_chunks(self) -> list[str]:
        chunks, code = self.chunks.copy(), Zone.CODE
        for (start, place), (end, _) in pairwise([*self.place_starts, (len(chunks), None)]):
            if not place or place is code:
                chunks[start:end] = [""] * (end - start)
        return chunks

    @cached_property
    def _offsets(self) -> list[int]:
        return list(accumulate(map(len, self._seen_chunks), initial=0))

    @cached_property
    def _place_offsets(self) -> list[int]:
        offsets = self._offsets
        return [offsets[start] for start, _ in self.place_starts] + [offsets[-1]]

    @cached_property
    def _heading_spans(self) -> list[Span]:
        return [span for span in map(self.span, self.headings) if span[0] < span[1]]
