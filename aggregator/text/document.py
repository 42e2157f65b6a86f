"""What a page says, once its markup is gone."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from functools import cached_property
from typing import Literal, NamedTuple, Protocol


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
    POST_TITLE = 9
    POST_SUMMARY = 10
    POST_TAG = 11  # one tag or category of one post
    TAG_PAGE = 12  # the tags of the site's tag page, a line each, the most used first


HEAD_ZONES = frozenset({Zone.TITLE, Zone.DESCRIPTION, Zone.META_KEYWORDS})
POST_ZONES = frozenset({Zone.POST_TITLE, Zone.POST_SUMMARY, Zone.POST_TAG, Zone.TAG_PAGE})
"""What a visit adds to the text of the pages that it was asked to read."""
_NOT_ON_THE_PAGE = HEAD_ZONES | POST_ZONES

Passage = tuple[Zone, str]
Content = Sequence[Passage] | str
"""A page's passages, or a text of which nothing more is known."""


class Entry(NamedTuple):
    """A post as a feed or a page lists it."""

    href: str
    title: str
    date: str | None = None
    """YYYY-MM-DD."""
    summary: str = ""
    tags: tuple[str, ...] = ()


class Region(Enum):
    """Where on a page a link stands."""

    BLOGROLL = auto()
    COMMENT = auto()
    CREDIT = auto()  # sponsors, hosts, themes, badges and the author's own accounts
    SENTENCE = auto()
    CHROME = auto()
    CONTENT = auto()


class OutLink(NamedTuple):
    """A link that may lead to another site."""

    href: str
    name: str
    region: Region
    is_in_post: bool


@dataclass(slots=True, eq=False)
class Folded:
    """A hidden part of a page that a click may open, such as a menu."""

    has_handle: bool = False
    """Whether a script could find it, by a name or the like."""
    is_tab: bool = False
    """Whether the page has signs of a way to open it."""
    is_blogroll: bool = False
    """Whether it is a blogroll's dropdown, or what its "Show all" shows."""

    def __bool__(self) -> Literal[False]:
        return False


class Source(Protocol):
    """What a document was made from, in which its lists are found once they are asked for."""

    def entries(self, document: "Document") -> list[Entry]: ...
    def tags(self, document: "Document") -> list[str]: ...


@dataclass
class Document:
    title: str = ""
    description: str = ""
    passages: list[Passage] = field(default_factory=list)
    anchors: list[tuple[str, str]] = field(default_factory=list)
    """The `href` and the text of each link that a reader sees."""
    folded: dict[Folded, list[tuple[str, str]]] = field(default_factory=dict)
    """The anchors of each folded part. Links that are hidden for good are nowhere."""
    out_links: list[OutLink] = field(default_factory=list)
    """Folded ones too."""
    comment_text: str = ""
    """What visitors wrote, if the page has an address in its text."""
    frames: list[str] = field(default_factory=list)
    pictures: int = 0
    """A checksum of its images' paths, which tells the pages of a photo blog apart."""
    feeds: list[str] = field(default_factory=list)
    generator: str = ""
    canonical: str = ""
    base: str = ""
    robots: str = ""
    """The content of the robots meta tags."""
    forward: str = ""
    """Where a meta refresh or a one-line script sends the reader."""
    is_frameset: bool = False
    has_scripts: bool = False
    has_empty_mount: bool = False
    """Whether it has the likes of `<div id="app">`, with next to nothing in it."""
    spam: str | None = None
    """The kind of spam that it is, or "" for none. None until it has been judged."""
    source: Source | None = field(default=None, repr=False, compare=False)

    @cached_property
    def entries(self) -> list[Entry]:
        """The posts that it lists, in its own order."""
        return self.source.entries(self) if self.source else []

    @cached_property
    def tags(self) -> list[str]:
        """The tags and categories that it lists, the most used first, each as `name (uses)`."""
        return self.source.tags(self) if self.source else []

    @property
    def text(self) -> str:
        return visible_text(self.passages)


def visible_text(content: Content) -> str:
    if isinstance(content, str):
        return content
    return "\n".join([text for zone, text in content if zone not in _NOT_ON_THE_PAGE])


def prose(content: Content) -> str:
    """What the author wrote in sentences, where that can be told from menus and code."""
    passages = () if isinstance(content, str) else content
    written = (Zone.DESCRIPTION, Zone.HEADING, Zone.BODY)
    return "\n".join([text for zone, text in passages if zone in written]) or visible_text(content)
