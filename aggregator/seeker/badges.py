"""A row as it would be without its badges, such as "New", for a field that skips them."""

import re
from copy import deepcopy
from functools import lru_cache
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

LONGEST_BADGE = 24
_NEIGHBOURS = 3
_SURE_NAME = re.compile(
    r"(?<!\S)(?!\S*(?:has|with|no)[-_])(?:\S*[-_])?(?:badge|ribbon|onsale)(?!\S)", re.IGNORECASE
)
_LIKELY_NAME = re.compile(
    r"(?<![a-z])(?:badge|ribbon|sticker|flag|label|pill|tag|status|new|hot|sticky|sold)(?![a-z])",
    re.IGNORECASE,
)
_WORDS = re.compile(
    r"\W*(?:new(?: in| arrival)?|hot|(?:on )?sale|sold(?: out)?|out of stock|featured|pinned|sticky"
    r"|sponsored|best ?seller|pre-?order|limited|reduced|solved|-\d\d?%|\d\d?% off"
    r"|新品?|最新|[热熱][门門卖賣销銷]?|置[顶頂]|推[荐薦]|精[华華]|已?售[罄完]|缺[货貨]|[预預]售|促[销銷]|特[价價])\W*",
    re.IGNORECASE,
)


@lru_cache(maxsize=1)  # a row's fields are read together
def without_badges(row: HtmlElement) -> HtmlElement:
    """A copy, or the row itself if it has none."""
    nodes = list(row.iterdescendants("*"))
    places = [place for place, node in enumerate(nodes) if is_badge(node, row)]
    if not places:
        return row
    copy = deepcopy(row)
    twins = list(copy.iterdescendants("*"))
    for place in places:
        twins[place].drop_tree()
    row.makeelement("div").append(copy)  # so it is under the page's style sheets
    return copy


def is_badge(node: HtmlElement, row: HtmlElement) -> bool:
    """A word alone may be a title's own, and so may a class such as `label`."""
    if len(node) > 1 or not 0 < len(text := node.text_content().strip()) <= LONGEST_BADGE:
        return False
    names = node.get("class", "")
    if _SURE_NAME.search(names):
        return True
    if not _WORDS.fullmatch(text):
        return False
    return bool(_LIKELY_NAME.search(names)) or _is_put_in_front(node, row)


def _is_put_in_front(node: HtmlElement, row: HtmlElement) -> bool:
    """Whether it stands apart at the row's start, and a nearby row is built like the rest."""
    first, *rest = _texts(row)
    if first.getparent() is not node or (node.tail or "").strip():
        return False
    sides = (row.itersiblings("*", preceding=before) for before in (True, False))
    near = (one for side in sides for one in islice(side, _NEIGHBOURS))
    return any(_shape(_texts(one)) == _shape(rest) for one in near)


def _texts(row: HtmlElement) -> list[Any]:
    return [text for text in row.xpath(".//text()") if text.strip()]


def _shape(texts: list[Any]) -> list[str]:
    return [text.getparent().tag for text in texts]
