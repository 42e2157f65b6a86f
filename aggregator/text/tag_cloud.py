"""The tags that a page lists, and how much each is used."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from aggregator import limits
from aggregator.text.document import Document, Zone
from aggregator.text.zones import HEADINGS, label_names

_ALL = "(?:all |所有|全部|文章)?"
TAGS = rf"{_ALL}(?:tags?(?: ?cloud)?|topics|labels|标签[云页墙]?|標籤雲?|タグ(?:一覧)?)"
CATEGORIES = rf"{_ALL}(?:categor(?:y|ies)|分[类類]页?|カテゴリー?(?:一覧)?)"

_TITLE_OF_A_LIST = re.compile(
    rf"(?:^|[|·•–—:：-] ?)(?:{TAGS}|{CATEGORIES})(?: ?[|·•–—-]|$)", re.IGNORECASE
)
_COUNT = re.compile(r"[\s:×x]*[(\[（]?\s*(\d{1,5})\s*(?:篇\w{0,2}|posts?|articles?)?[)\]）]?\s*")
_COUNTED = re.compile(r"(.+?)(?:\s*[(\[（]\s*(\d{1,5})\s*[)\]）]|\s+(\d{1,5}))", re.DOTALL)
_FONT_SIZE = re.compile(r"font-size:\s*(\d{0,3}\.?\d{1,20})")
_SIZE_CLASS = re.compile(r"(?:cloud|size|weight|level)-?(\d\d?)\b")
_LEAST_IN_A_CLOUD = 8
_LONGEST_TEXT = 80


def most_used_tags(tree: LexborHTMLParser, document: Document) -> list[str]:
    """Each as `name (uses)`, where the page tells them, if only by the size of its letters."""
    labels = "\n".join([text for zone, text in document.passages if zone is Zone.LABEL])
    is_list = bool(_TITLE_OF_A_LIST.search(document.title))
    if not is_list and labels.count("\n") + 1 < _LEAST_IN_A_CLOUD:
        return []
    # Going by the passages leaves out what is hidden.
    shown = set(label_names(labels))
    links = 'a[href*="tag" i], a[href*="cat" i], a[href*="topic" i], a[href*="label" i]'
    if is_list and len(shown) < _LEAST_IN_A_CLOUD:
        # All on one page, as Jekyll's themes have them, or at addresses of their own kind.
        own = (text for zone, text in document.passages if zone in (Zone.HEADING, Zone.BODY))
        shown.update(label_names("\n".join(own)))
        if sections := _sections(tree, shown):
            return _written(sections)
        links += ', a[href^="#"][style], a[href^="#"][class*="tag"], [class*="tag-cloud"] a'
    counts: dict[str, int] = {}
    sizes: dict[str, float] = {}
    for link in islice(tree.css(links), limits.LINKS_SEARCHED_FOR_TAGS):
        name, count = _name_and_count(link)
        if name in shown and not _TITLE_OF_A_LIST.fullmatch(name):
            counts[name] = max(counts.get(name, 0), count or _count_beside(link))
            sizes[name] = max(sizes.get(name, 0), _size(link))
    if not _tell_apart(counts.values()):
        if _tell_apart(sizes.values()):
            steps = {size: step for step, size in enumerate(sorted(set(sizes.values())), 1)}
            counts = {name: steps[size] for name, size in sizes.items()}
        elif is_list:
            counts |= {name: n for name, n in _sections(tree, shown).items() if name in counts}
    return _written(counts)


def uses(tag: str) -> tuple[str, int]:
    """The name and the uses in one of `most_used_tags`. They are 0 if unknown."""
    found = _COUNTED.fullmatch(tag)
    return (found[1], int(found[2] or found[3])) if found else (tag, 0)


def is_whole_cloud(tags: list[str]) -> bool:
    """Whether they are a list of the site's tags, and not just those of a few posts."""
    return sum(uses(tag)[1] > 0 for tag in tags) >= 2 * _LEAST_IN_A_CLOUD


def _written(counts: dict[str, int]) -> list[str]:
    return [
        f"{name} ({count})" for name, count in Counter(counts).most_common(limits.TAGS_PER_PAGE)
    ]


def _tell_apart(values: Collection[float]) -> bool:
    """Whether most tags have one, and not all the same. A name may just end in a number."""
    known = [value for value in values if value]
    return len(set(known)) > 1 and 2 * len(known) >= len(values)


def _name_and_count(node: LexborNode) -> tuple[str, int]:
    text = " ".join(node.text(separator=" ")[: 10 * _LONGEST_TEXT].split())
    name, count = uses(text) if len(text) <= _LONGEST_TEXT else ("", 0)
    return next(label_names(name), ""), count


def _count_beside(link: LexborNode) -> int:
    beside = link.next
    if beside is not None and beside.is_text_node and not (beside.text_content or "").strip():
        beside = beside.next
    texts = list(map(link.attributes.get, ("data-count", "data-weight", "rel", "title")))
    if beside is not None and beside.tag != "a":
        texts.append(beside.text().strip())
    for text in filter(None, texts):
        if len(text) <= _LONGEST_TEXT and (found := _COUNT.fullmatch(text)):
            return int(found[1])
    return 0


def _size(link: LexborNode) -> float:
    style, classes = map(link.attributes.get, ("style", "class"))
    found = _FONT_SIZE.search(style or "") or _SIZE_CLASS.search(classes or "")
    return float(found[1]) if found else 0.0


def _sections(tree: LexborHTMLParser, shown: set[str]) -> dict[str, int]:
    """The headings that have posts listed under them, with how many."""
    counts: dict[str, int] = {}
    for heading in islice(tree.css("h2, h3, h4"), limits.LINKS_SEARCHED_FOR_TAGS):
        name, _ = _name_and_count(heading)
        if name in shown and (posts := sum(_links_after(heading))):
            counts[name] = posts
    return counts if len(counts) > 2 else {}


def _links_after(heading: LexborNode) -> Iterator[int]:
    node = heading.next
    while node is not None and node.tag not in HEADINGS:
        if node.is_element_node and node.tag in ("ul", "ol", "li", "article", "div", "dl"):
            yield len(node.css("li") or node.css("a")[:1])
        node = node.next
