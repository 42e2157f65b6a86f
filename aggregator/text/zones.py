"""Telling from an element's markup what part of the page it is, and reading labels."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from aggregator.text.document import Document, Zone
from aggregator.text.memo import Memo

# Looked up for every element, and an enum's members are slow to reach.
_BODY, _CHROME, _CODE = Zone.BODY, Zone.CHROME, Zone.CODE
_HEADING, _LABEL = Zone.HEADING, Zone.LABEL

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
TAGS = {
    **dict.fromkeys(("nav", "footer", "aside", "button", "time", "label"), _CHROME),
    **dict.fromkeys(HEADINGS, _HEADING),
    **dict.fromkeys(("main", "article"), _BODY),
    "pre": _CODE,
}
"""The elements that start a zone by their name alone."""
ZONE_TAGS = frozenset((*TAGS, "a"))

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
_ORIGIN = re.compile(r"(?:https?:)?//[^/]+|")
_LONGEST_NAMES = 300

Attributes = Mapping[str, str]


def zone_of(tag: str, attrs: Attributes, outer: Zone) -> Zone:
    if outer is _LABEL:
        return outer
    if tag == "a":
        href = attrs.get("href", "")
        said = (href + attrs.get("rel", "")).lower()
        is_hinted = "tag" in said or "cat" in said or "topic" in said or "label" in said
        if is_hinted and _is_label(attrs):
            return _LABEL
        if is_post(href):
            return _HEADING  # a post's title, even in a sidebar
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


def count_posts(document: Document) -> int:
    """How many posts of its own a page links to. WordPress writes their addresses in full."""
    hrefs = {href for href, _ in document.anchors}
    counts: Counter[str] = Counter()
    for href in hrefs:
        origin = _ORIGIN.match(href)[0]  # type: ignore[index]
        if is_post(href[len(origin) :]):
            counts[origin] += 1
    # A blog links to its own home page or feed too.
    homes = {href.rstrip("/") for href in hrefs}
    homes.update(_ORIGIN.match(feed)[0] for feed in document.feeds)  # type: ignore[index]
    return max((n for origin, n in counts.items() if not origin or origin in homes), default=0)


_SEPARATORS = re.compile(r"\s*[\n,，、|;]\s*|\s+[/>·]\s+|\s+#")
_COUNT = re.compile(r"(?:\s*[(\[]\s*\d+\s*[)\]]|\s+\d+\s*(?:篇|posts?)?)$")
_ORNAMENT = re.compile(r"^(?:(?!\.net)[\W_])+|(?:(?![+#)])[\W_])+$", re.IGNORECASE)
_DATE = re.compile(r"[\d\W]*\d\s*(?:[年月日][\d\W]*)*")
_LONGEST_BYTES = 30  # ten Chinese characters
_MOST_WORDS = 3


def label_names(text: str) -> Iterator[str]:
    for part in (text,) if text.isalpha() else _SEPARATORS.split(text):
        if len(part) > 2 * _LONGEST_BYTES:
            continue
        name = part if part.isalpha() else _ORNAMENT.sub("", _COUNT.sub("", part))
        is_short = len(name.encode()) <= _LONGEST_BYTES and name.count(" ") < _MOST_WORDS
        if len(name) > 1 and is_short and not _DATE.fullmatch(name):
            yield name
