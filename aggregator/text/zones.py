"""Telling from an element's markup what part of the page it is, and reading labels."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from selectolax.lexbor import LexborNode

from aggregator.text import styles
from aggregator.text.document import Document, Folded, Zone
from aggregator.text.memo import Memo
from aggregator.text.styles import Look

# Looked up for every element, and an enum's members are slow to reach.
_BODY, _CHROME, _CODE, _LABEL = Zone.BODY, Zone.CHROME, Zone.CODE, Zone.LABEL

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
TAGS = {
    **dict.fromkeys(("nav", "footer", "aside", "button", "time", "label"), _CHROME),
    **dict.fromkeys(HEADINGS, Zone.HEADING),
    **dict.fromkeys(("main", "article"), _BODY),
    "pre": _CODE,
}
"""The elements that start a zone by their name alone."""
_ZONE_TAGS = frozenset((*TAGS, "a"))

_CHROME_NAME = re.compile(
    r"(?:^|[\s_-])(?:nav|navbar|navigation|menus?|foot|footer|sidebar|aside|breadcrumbs?|pager"
    r"|pagination|paginator|copyright|share|social|toc|meta|comments|cookie|modal|popup)"
    r"(?=$|[\s_-])",
    re.IGNORECASE,
)
# "has-sidebar" wraps the whole page.
_LAYOUT_NAME = re.compile(
    r"(?:^|[\s_-])(?:has|with|no|hide|is|main|layout|page|body)[_-]\S*|content[_-]sidebar|(?:content|wrapper)\s.*sidebar"
)
_LABEL_PATH = re.compile(
    r"/(?:tags?|tagged|categor(?:y|ies)|cat|topics?|labels?)(?:\.html)?(?:/#?|#)"
    r"(?!index\.html?$|page/)[^/?#]"
)
_HINT_OF_A_LABEL = re.compile("tag|cat|topic|label")
_LABEL_QUERY = re.compile(r"[?&](?:tags?|cat|category)=[^&]")
_POST_PATH = re.compile(
    r"/(?:20\d\d/\d\d?/(?:\d\d?/)?[^/]{3}|(?:posts?|articles?|p)/[^/]|archives/\d+\.html)"
)
_MENU_NAME = re.compile(r"nav|menu|drop|drawer|sidebar|aside|canvas|mobile", re.IGNORECASE)
_TAB_NAME = re.compile(r"tab(?!le)|pane|accordion|collaps|fold", re.IGNORECASE)
_LONGEST_NAMES = 300
_SIZED_BY_ATTRIBUTES = frozenset(("marquee", "iframe"))
_SPECK = re.compile(r"\s*\d(?:px)?\s*")
_TOO_FAST = re.compile(r"\s*[1-9]\d\d")
_NOT_HANDLES = frozenset(("style", "hidden", "align"))  # by which no script would find a tab
_ELEMENTS_ASKED = 5
_LEAST_POSTS = 2

Attributes = Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Shrunk:
    """Text too small to read, in what would be `zone`. Layouts do this to close gaps."""

    zone: Zone

    def __bool__(self) -> Literal[False]:
        return False


Place = Zone | Shrunk | Folded | None
"""False where no reader sees the text."""


class Layout:
    def __init__(self) -> None:
        self._hidden: dict[str, Look] = {}  # by selector
        self._hidden_names: set[str] = set()
        self._hidden_links: set[int] = set()  # by mem_id

    def read_stylesheet(self, stylesheet: str) -> None:
        for selector, look in styles.hidden_selectors(stylesheet).items():
            self._hide(selector, look)

    def read_script(self, script: str) -> None:
        if selector := styles.hidden_by_script(script):
            self._hide(selector, Look.HIDDEN)

    def _hide(self, selector: str, look: Look) -> None:
        self._hidden[selector] = look
        self._hidden_names.add(re.split("[.# ]", selector)[1])

    def place_of(self, node: LexborNode, tag: str, attrs: Attributes, outer: Place) -> Place:
        names = self._hidden_names
        is_named = names and (
            attrs.get("id") in names
            or ("class" in attrs and not names.isdisjoint(attrs["class"].split()))
        )
        if tag == "a" and self._hidden_links and node.mem_id in self._hidden_links:
            return _hidden_place(node, tag, attrs, Look.HIDDEN)
        if type(outer) is Zone and not (
            is_named or "style" in attrs or "hidden" in attrs or tag in _SIZED_BY_ATTRIBUTES
        ):
            may_change = outer is _BODY or (tag in _ZONE_TAGS and outer is not _CODE)
            return _zone_of(tag, attrs, outer) if may_change else outer
        if outer is None:
            return None
        look = styles.looks[attrs.get("style", "")]
        if is_named:
            look = self._look_by_rules(node, tag, attrs, look)
        if tag in _SIZED_BY_ATTRIBUTES and _is_a_speck(attrs):
            look = Look.HIDDEN
        elif "hidden" in attrs and look is not Look.HIDDEN:
            look = Look.FOLDED
        if look is Look.HIDDEN or look is Look.FOLDED:
            return _hidden_place(node, tag, attrs, look)
        if isinstance(outer, Folded):
            return None if look is Look.TINY and tag == "a" else outer
        if outer is _CODE:
            return outer
        zone = _zone_of(tag, attrs, outer.zone if isinstance(outer, Shrunk) else outer)
        # A class may give the text a size again, in a style sheet that we have not read.
        has_a_size = outer or look is Look.SIZED or "class" in attrs
        return zone if has_a_size and look is not Look.TINY else Shrunk(zone)

    def _look_by_rules(self, node: LexborNode, tag: str, attrs: Attributes, own: Look) -> Look:
        for name in _selectors(attrs):
            if f"{name} a" in self._hidden:
                self._hide_links(node)
            look = self._hidden.get(name) or self._hidden.get(tag + name)
            is_opened = look is Look.FOLDED and styles.shows(attrs.get("style", ""))
            if look and not is_opened and own is not Look.HIDDEN:
                own = look
        return own

    def _hide_links(self, node: LexborNode) -> None:
        first = node.css_first("a")
        if first and first.mem_id not in self._hidden_links:  # or an ancestor has hidden them all
            self._hidden_links.update(link.mem_id for link in node.css("a"))


def _hidden_place(node: LexborNode, tag: str, attrs: Attributes, look: Look) -> Folded | None:
    """Menus are hidden in every way there is. Other things that open are only ever folded."""
    if look is Look.FOLDED and tag != "a":
        has_a_handle = not _NOT_HANDLES.issuperset(attrs)
        return Folded(may_be_tab=has_a_handle or _is_within(_TAB_NAME, node))
    return Folded(may_be_tab=False) if _is_within(_MENU_NAME, node) else None


def _is_within(name: re.Pattern[str], node: LexborNode | None) -> bool:
    """Whether it or a near ancestor has such a name. Those of the body speak of the whole page."""
    for _ in range(_ELEMENTS_ASKED):
        if node is None or node.tag == "body":
            break
        names = (node.attrs.sget(key)[:_LONGEST_NAMES] for key in ("class", "id", "role"))
        if name.search(f"{node.tag} {' '.join(names)}"):
            return True
        node = node.parent
    return False


def _selectors(attrs: Attributes) -> list[str]:
    return [f"#{attrs.get('id', '')}", *(f".{name}" for name in attrs.get("class", "").split())]


def _is_a_speck(attrs: Attributes) -> bool:
    """Whether a marquee or a frame is too small, or too fast, to be seen."""
    is_small = any(_SPECK.fullmatch(attrs.get(side, "")) for side in ("width", "height"))
    return is_small or bool(_TOO_FAST.match(attrs.get("scrollamount", "")))


def _zone_of(tag: str, attrs: Attributes, outer: Zone) -> Zone:
    if outer is _LABEL:
        return outer
    if tag == "a":
        href = attrs.get("href", "")
        if _HINT_OF_A_LABEL.search((href + attrs.get("rel", "")).lower()) and _is_label(attrs):
            return _LABEL
        if is_post(href):
            return Zone.HEADING  # a post's title, even in a sidebar
    elif tag in TAGS and (outer is not _CHROME or TAGS[tag] is _BODY):
        return TAGS[tag]
    if outer is _BODY and (
        ("class" in attrs and _names_chrome[attrs["class"]])
        or ("id" in attrs and _names_chrome[attrs["id"]])
        or ("role" in attrs and _names_chrome[attrs["role"]])
    ):
        return _CHROME
    return outer


def _is_chrome_name(names: str) -> bool:
    """Whether a class, id or role marks navigation and the like."""
    return bool(_CHROME_NAME.search(_LAYOUT_NAME.sub("", names[:_LONGEST_NAMES])))


_names_chrome = Memo(_is_chrome_name, 8192)


def _is_label(link: Attributes) -> bool:
    """Whether a link leads to one tag or category, and not to the list of them all."""
    href = f"/{link.get('href', '').lower()}"
    return bool(_LABEL_PATH.search(href) or ("=" in href and _LABEL_QUERY.search(href))) or (
        "rel" in link and not {"tag", "category"}.isdisjoint(link["rel"].lower().split())
    )


def is_post(href: str) -> bool:
    """Whether a link leads to a post, by the paths that blog engines give them."""
    return "//" not in href and "#" not in href and bool(_POST_PATH.search(f"/{href}"))


def has_posts(document: Document) -> bool:
    return len({href for href, _ in document.anchors if is_post(href)}) >= _LEAST_POSTS


_SEPARATORS = re.compile(r"\s*[\n,，、|;]\s*|\s+[/>·]\s+|\s+#")
_COUNT = re.compile(r"(?:\s*[(\[]\s*\d+\s*[)\]]|\s+\d+\s*(?:篇|posts?)?)$")
_ORNAMENT = re.compile(r"^(?:(?!\.net)[\W_])+|(?:(?![+#)])[\W_])+$", re.IGNORECASE)
_DATE = re.compile(r"[\d\W]*\d\s*(?:[年月日][\d\W]*)*")
_LONGEST_BYTES = 30  # ten Chinese characters
_MOST_WORDS = 3


def label_names(text: str) -> Iterator[str]:
    for part in _SEPARATORS.split(text):
        if len(part) > 2 * _LONGEST_BYTES:
            continue
        name = _ORNAMENT.sub("", _COUNT.sub("", part))
        is_short = len(name.encode()) <= _LONGEST_BYTES and name.count(" ") < _MOST_WORDS
        if len(name) > 1 and is_short and not _DATE.fullmatch(name):
            yield name
