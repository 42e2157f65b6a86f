"""Telling from an element's markup what part of the page it is."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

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
    r"(?:^|/)(?:tags?|tagged|categor(?:y|ies)|cat|topics?|labels?)(?:\.html)?(?:/#?|#)"
    r"(?!index\.html?$|page/)[^/?#]|[?&](?:tags?|cat|category)=[^&]",
    re.IGNORECASE,
)
_POST_PATH = re.compile(
    r"(?:^|/)(?:20\d\d/\d\d?/(?:\d\d?/)?[^/]{3}|(?:posts?|articles?|p)/[^/]|archives/\d+\.html)"
)
_HIDING_STYLE = re.compile(
    r"(?<![\w-])(?:display:none|visibility:hidden|font-size:0[a-z%]*(?![.\d\w])"
    r"|^(?!.*(?:trans|animation|will-change)).*?(?<![\w-])opacity:0(?![.\d])"
    r"|font-size:1px|color:transparent(?!.*clip)|(?:text-indent|left|top):-\d{3})"
    r"|(?<![\w-])(?:height|width):[01](?:px)?(?:;|$)(?=.*overflow:hidden)"
)
# In a style sheet these start a fade-in, or close the gaps between inline blocks.
_OFTEN_LAYOUT = re.compile("opacity|font-size")
_COLOURS = re.compile(r"(?<![\w-])(color|background(?:-color)?):([^;]+)")
_SIMPLE_SELECTOR = re.compile(r"[.#][\w-]+")
_LONGEST_MARKUP = 300


def names_chrome(names: str) -> bool:
    """Whether a class, id or role marks navigation and the like."""
    return _names_chrome(names[:_LONGEST_MARKUP])


@lru_cache(maxsize=8192)
def _names_chrome(names: str) -> bool:
    return bool(_CHROME_NAME.search(_LAYOUT_NAME.sub("", names)))


def is_label(link: Mapping[str, str]) -> bool:
    """Whether a link leads to one tag or category, and not to the list of them all."""
    return bool(_LABEL_PATH.search(link.get("href", ""))) or (
        "rel" in link and not {"tag", "category"}.isdisjoint(link["rel"].lower().split())
    )


def is_post(href: str) -> bool:
    """Whether a link leads to a post, by the paths that blog engines give them."""
    return "//" not in href and bool(_POST_PATH.search(href)) and "#" not in href


def hides(style: str) -> bool:
    style = "".join(style[:_LONGEST_MARKUP].lower().split())
    if _HIDING_STYLE.search(style):
        return True
    colours = dict(_COLOURS.findall(style))
    ink = colours.pop("color", None)
    return ink in colours.values()


def hidden_selectors(stylesheet: str) -> Iterator[str]:
    """The `.class` and `#id` selectors that a style sheet hides on every screen."""
    depth = 0
    for rule in stylesheet.split("}"):
        depth += rule.count("{")
        if depth == 1:
            selectors, _, style = rule.partition("{")
            if style and hides(style) and not _OFTEN_LAYOUT.search(style):
                names = (name.strip() for name in selectors.split(","))
                yield from filter(_SIMPLE_SELECTOR.fullmatch, names)
        depth = max(depth - 1, 0)
