"""Telling from an element's markup what part of the page it is, and reading labels."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from aggregator.text import styles
from aggregator.text.document import Zone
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
_LABEL_QUERY = re.compile(r"[?&](?:tags?|cat|category)=[^&]")
_POST_PATH = re.compile(
    r"/(?:20\d\d/\d\d?/(?:\d\d?/)?[^/]{3}|(?:posts?|articles?|p)/[^/]|archives/\d+\.html)"
)
_LONGEST_NAMES = 300


@dataclass(frozen=True, slots=True)
class Shrunk:
    """Text too small to read, in what would be `zone`. Layouts do this to close gaps."""

    zone: Zone

    def __bool__(self) -> Literal[False]:
        return False


Place = Zone | Shrunk | None
"""False where no reader sees the text."""


class Layout:
    def __init__(self) -> None:
        self._hidden_classes: set[str] = set()
        self._hidden_ids: set[str] = set()

    def read_stylesheet(self, stylesheet: str) -> None:
        for selector in styles.hidden_selectors(stylesheet):
            names = self._hidden_ids if selector.startswith("#") else self._hidden_classes
            names.add(selector[1:])

    def place_of(self, tag: str, attrs: Mapping[str, str], outer: Place) -> Place:
        if outer is None or outer is _CODE:
            return outer
        if (
            "hidden" in attrs
            or (self._hidden_ids and attrs.get("id") in self._hidden_ids)
            or (
                self._hidden_classes
                and not self._hidden_classes.isdisjoint(attrs.get("class", "").split())
            )
        ):
            return None
        if outer and "style" not in attrs:
            return _zone_of(tag, attrs, outer)
        look = styles.looks[attrs.get("style", "")]
        if look is Look.HIDDEN:
            return None
        zone = _zone_of(tag, attrs, outer.zone if isinstance(outer, Shrunk) else outer)
        # A class may give the text a size again, in a style sheet that we have not read.
        has_a_size = outer or look is Look.SIZED or "class" in attrs
        return zone if has_a_size and look is not Look.TINY else Shrunk(zone)


def _zone_of(tag: str, attrs: Mapping[str, str], outer: Zone) -> Zone:
    if outer is _LABEL:
        return outer
    if tag == "a":
        if _is_label(attrs):
            return _LABEL
        if is_post(attrs.get("href", "")):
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


def _is_label(link: Mapping[str, str]) -> bool:
    """Whether a link leads to one tag or category, and not to the list of them all."""
    href = f"/{link.get('href', '').lower()}"
    return bool(_LABEL_PATH.search(href) or ("=" in href and _LABEL_QUERY.search(href))) or (
        "rel" in link and not {"tag", "category"}.isdisjoint(link["rel"].lower().split())
    )


def is_post(href: str) -> bool:
    """Whether a link leads to a post, by the paths that blog engines give them."""
    return "//" not in href and "#" not in href and bool(_POST_PATH.search(f"/{href}"))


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
