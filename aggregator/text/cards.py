"""What one item of a list of posts says: its title, its summary and its tags."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from aggregator import limits
from aggregator.text.datelines import Datelines
from aggregator.text.document import Entry, Zone
from aggregator.text.outline import BLOCK_GAP, SOFT_GAP, Link, Outline, Span
from aggregator.text.zones import label_names

_NO_TITLE = re.compile(
    r"[\W\d]*+(?:(?:read|view|see|learn)? ?(?:more|on|all)|continue reading.*|continue|read"
    r"|permalink|(?:no )?comments?|pinned|sticky|top|置[顶頂]|[条條]?[评評][论論]|更多|全文"
    r"|(?:[阅閱][读讀]|查看|[继繼][续續]|展[开開]){1,2}(?:全文|更多|全部|[详詳]情)?"
    r"|続きを読む|もっと見る)?\W*+",
    re.IGNORECASE,
)
_PRICE = re.compile(rf"[{BLOCK_GAP}{SOFT_GAP}] *+(?:[A-Z]{{0,2}}[$¥￥€£] ?\d|[\d.,]++ ?[元円€])")
_TITLE_CHARS = 300
_CARD_CHARS = 2000
_SHORTEST_SUMMARY_BYTES = 40
_LETTERS_BESIDE_A_TITLE = 12


class Card(NamedTuple):
    link: Link
    box: Span
    title: Span
    is_headed: bool


def may_be_a_title(text: str) -> bool:
    """Whether it is more than a number, a badge or "Read more"."""
    return not _NO_TITLE.fullmatch(text)


class CardReader:
    def __init__(self, outline: Outline, datelines: Datelines) -> None:
        self._outline, self._datelines = outline, datelines

    def card(self, link: Link, box: Span) -> Card | None:
        """None if it has no title. A link without one, such as a picture, takes the heading's."""
        span = self._outline.span(link.node)
        heading = self._outline.heading_in(span)
        if heading and heading[0] >= span[0]:  # the whole card is a link
            span = heading
        title = self._title_in(span)
        if not title and not heading and (heading := self._outline.heading_in(box)):
            title = self._title_in(heading)
        return Card(link, box, title, bool(heading)) if title else None

    def entry(self, card: Card, date: str | None) -> Entry:
        line = self._outline.line
        labels = self._outline.parts(card.box, Zone.LABEL)
        tags = dict.fromkeys(name for span in labels for name in label_names(line(span)))
        title = line(card.title)[:_TITLE_CHARS]
        return Entry(card.link.href, title, date, self._summary(card), tuple(tags))

    def has_a_price(self, card: Card) -> bool:
        """Whether an element starts with one. A post may speak of money."""
        start, end = card.box
        text = self._outline.text[start : min(end, start + _CARD_CHARS)]
        return any(map(text.__contains__, "$¥￥€£元円")) and bool(_PRICE.search(text))

    def is_in_a_sentence(self, card: Card) -> bool:
        if card.is_headed:
            return False
        text, (start, end) = self._outline.text, card.title
        before = text[max(start - _TITLE_CHARS, 0) : start].rpartition(BLOCK_GAP)[2]
        after = text[end : end + _TITLE_CHARS].partition(BLOCK_GAP)[0]
        return sum(map(str.isalpha, before + after)) > _LETTERS_BESIDE_A_TITLE

    def _title_in(self, span: Span) -> Span | None:
        edges = [span[0]]
        for day in self._datelines.within(span):
            if self._datelines.stands_alone(day):
                edges += day.start, day.end
        for part in zip(edges[::2], [*edges[1::2], span[1]], strict=True):
            for line, text in self._lines(part):
                if may_be_a_title(text):
                    return line
        return None

    def _summary(self, card: Card) -> str:
        """The first paragraph after the title."""
        rest = card.title[1], card.box[1]
        is_all_a_link = self._outline.span(card.link.node)[1] - rest[0] > _LETTERS_BESIDE_A_TITLE
        for part in self._outline.parts(rest, card.link.zone if is_all_a_link else Zone.BODY):
            for line, text in self._lines(part):
                if len(text) > _LETTERS_BESIDE_A_TITLE and not self._datelines.within(line):
                    summary = self._outline.line(line)
                    if len(summary.encode()) >= _SHORTEST_SUMMARY_BYTES:
                        return summary[: limits.DESCRIPTION_CHARS]
        return ""

    def _lines(self, span: Span) -> Iterator[tuple[Span, str]]:
        at = span[0]
        for line in self._outline.text[at : min(span[1], at + _CARD_CHARS)].split(BLOCK_GAP):
            if text := line.strip():
                yield (at, at + len(line)), text
            at += len(line) + 1
