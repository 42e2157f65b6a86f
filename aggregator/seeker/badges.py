"""A row as it would be without its badges, such as "New", for a field that skips them."""

import re
from copy import deepcopy
from functools import lru_cache

from lxml.html import HtmlElement

_LONGEST = 24
_NAME = re.compile(
    r"(?<![a-z])(?:badge|ribbon|sticker|flag|label|prefix|pill|onsale)(?![a-z])", re.IGNORECASE
)
_WORDS = re.compile(
    r"\W*(?:new(?: in| arrival)?|hot|(?:on )?sale|sold(?: out)?|out of stock|featured|pinned|sticky"
    r"|sponsored|best ?seller|pre-?order|limited|reduced|solved|-\d\d?%|\d\d?% off"
    r"|新品?|最新|[热熱][门門卖賣销銷]?|置[顶頂]|推[荐薦]|精[华華]|已?售[罄完]|缺[货貨]|[预預]售|促[销銷]|特[价價])\W*",
    re.IGNORECASE,
)
_FOUND_WORD = re.compile(r"high-?light|\bhl\b|keyword|match|search", re.IGNORECASE)
_EMPHASIS = ("b", "strong", "em", "i", "mark", "font")
_TITLES = ("a", "h1", "h2", "h3", "h4", "h5", "h6")


@lru_cache(maxsize=1)  # a row's fields are read together
def without_badges(row: HtmlElement) -> HtmlElement:
    """A copy, or the row itself if it has none."""
    nodes = list(row.iterdescendants("*"))
    places = [place for place, node in enumerate(nodes) if _is_badge(node, row)]
    if not places:
        return row
    copy = deepcopy(row)
    twins = list(copy.iterdescendants("*"))
    for place in places:
        twins[place].drop_tree()
    row.makeelement("div").append(copy)  # so it is under the page's style sheets
    return copy


def _is_badge(node: HtmlElement, row: HtmlElement) -> bool:
    if len(node) > 2 or not 0 < len(text := node.text_content().strip()) <= _LONGEST:
        return False
    names = node.get("class", "")
    is_named = bool(_NAME.search(names))
    if not (is_named or _WORDS.fullmatch(text)):
        return False
    title = next(node.iterancestors(*_TITLES), None)
    # A short title is no badge, whatever it says or is called.
    if node.tag in _TITLES[1:] or (title is not None and title.text_content().strip() == text):
        return is_named and node.tag in _TITLES[1:]
    if is_named:
        return True
    # In "<b>New</b> York" a search has marked a word, and further on "New" may be a value.
    if _FOUND_WORD.search(names) or (node.tag in _EMPHASIS and not names):
        return False
    if title is not None:
        return True
    return row.text_content().lstrip().startswith(text) and not _is_own_link(node)


def _is_own_link(node: HtmlElement) -> bool:
    """With no class, a link is more likely the title of a post that is called "Sale"."""
    return any(not link.get("class") for link in node.iter("a"))
