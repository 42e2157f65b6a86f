"""What a page says, once its markup is gone."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from aggregator.text.words import Words


class Zone(IntEnum):
    """Where on a page a piece of text stands. The numbers are stored."""

    TITLE = 1
    DESCRIPTION = 2
    META_KEYWORDS = 3
    HEADING = 4
    LABEL = 5  # a link to one of the site's tags or categories
    BODY = 6
    CODE = 7
    CHROME = 8  # navigation, sidebars, footers


HEAD_ZONES = frozenset({Zone.TITLE, Zone.DESCRIPTION, Zone.META_KEYWORDS})

Passage = tuple[Zone, str]


class PageText(str):
    """Visible text that remembers where each passage stood.

    It is a string so that items stay plain data. Replace it with any other string, and
    that is all taken as body text.
    """

    passages: list[Passage]
    words: "Words | None" = None

    @classmethod
    def of(cls, passages: Iterable[Passage]) -> Self:
        passages = list(passages)
        text = cls("\n".join([line for zone, line in passages if zone not in HEAD_ZONES]))
        text.passages = passages
        return text

    @classmethod
    def from_text(cls, text: str) -> "PageText":
        return text if isinstance(text, PageText) else cls.of([(Zone.BODY, text)])


@dataclass(slots=True)
class Document:
    title: str = ""
    description: str = ""
    passages: list[Passage] = field(default_factory=list)
    anchors: list[tuple[str, str]] = field(default_factory=list)
    """The `href` and the text of each."""
    frames: list[str] = field(default_factory=list)
    feeds: list[str] = field(default_factory=list)
    base: str = ""
    robots: str = ""
    """The content of the robots meta tags."""
    forward: str = ""
    """Where a meta refresh or a one-line script sends the reader."""
    is_frameset: bool = False
    has_scripts: bool = False
    has_empty_mount: bool = False
    """Whether it has the likes of `<div id="app">`, with next to nothing in it."""
    words: "Words | None" = None
    """Its words, if another process has cut them already."""

    @property
    def text(self) -> PageText:
        text = PageText.of(self.passages)
        text.words = self.words
        return text


def prose(text: str) -> str:
    """What the author wrote in sentences, where that can be told from menus and code."""
    passages = text.passages if isinstance(text, PageText) else ()
    written = (Zone.DESCRIPTION, Zone.HEADING, Zone.BODY)
    return "\n".join([part for zone, part in passages if zone in written]) or text
