"""The keys of a plan's header that lead through a list's pages."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from urllib.parse import parse_qsl

from lxml.html import HtmlElement

from aggregator.learning.drafts import Draft
from aggregator.learning.markup.elements import common_ancestor, lineage, link_target, wording_of
from aggregator.learning.markup.selectors import full_path, page_selector, select
from aggregator.learning.markup.traits import choices, tag
from aggregator.learning.pagers.next_links import find_next_link, next_selector, says_next
from aggregator.learning.pages import Page, html_root
from aggregator.seeker.source import Source
from aggregator.seeker.visible import is_hidden
from aggregator.urls import Url

Numbered = dict[int, tuple[HtmlElement, Url]]

PAGER_KEYS = ("next", "pageParam", "pageStep")
END_KEYS = ("end", "endStatus")

_LOAD_MORE = re.compile(
    r"\W*(?:(?:点击)?(?:加[载載]|[载載]入)更多\w{0,4}|(?:显示|查看|浏览)更多(?:文章|商品|结果)"
    r"|load more(?: \w+)?|(?:show|view|see) more (?:posts|articles|results|items|products))\W*",
    re.IGNORECASE,
)
_MORE = re.compile(r"\W*(?:(?:显示|查看)更多|(?:show|view|see) more)\W*", re.IGNORECASE)
_PAGE_NUMBER = re.compile(r"\W*(?:第|page ?)?(\d{1,6})[页頁]?\W*", re.IGNORECASE)
_NO_PAGER = re.compile(
    r"calendar|carousel|swiper|slick|slider|comment|lightbox|modal|gallery", re.IGNORECASE
)
_DATED = re.compile(r"(?:19|20)\d\d[/-]?[01]\d")


def learn_pager(page: Page, rows: Sequence[HtmlElement] = ()) -> Draft:
    """Empty if the list has one page. With `rows`, their own links are passed over."""
    source = page.source()
    root = lineage(rows[0])[0] if rows else html_root(source)
    inside = {node for row in rows for node in row.iter()} if len(rows) > 1 else set()
    link = find_next_link(root, source)
    if link is not None:
        return pager_at(link, page)
    controls = [node for node in root.iter("a", "button") if node not in inside]
    controls = list(filter(_may_turn_pages, controls))
    for node in controls:
        if _number(node) == 2 and (keys := _numbered_pager(node, source)):
            return keys
    more = [node for node in controls if _offers_more(node, source, rows)]
    return pager_at(more[-1], page) if more else {}


def with_pager(draft: Draft, page: Page) -> Draft:
    """A draft for an HTML page, with the pager of its list."""
    track = draft["tracks"][0]
    rows = select(track["css"], html_root(page.source())) if "css" in track else []
    return draft | {"header": draft["header"] | learn_pager(page, rows)}


def pager_at(node: HtmlElement, page: Page) -> Draft:
    """For a next link, a page's number or a "load more" button. It may include a new `uri`."""
    source = page.source()
    around = (one for one in reversed(lineage(node)) if one.tag in ("a", "button", "link"))
    within = list(node.iter("a", "button"))
    control = next(around, within[0] if len(within) == 1 else node)
    if link_target(control, source) is None:
        return {"next": {"click": _click_selector(control)}}
    selector = next_selector(control)
    is_lasting = "next" in selector.lower() or " + " in selector
    if _number(control) is not None and not is_lasting:
        return _numbered_pager(control, source) or {"next": selector}
    return {"next": selector}


def _number(node: HtmlElement) -> int | None:
    found = _PAGE_NUMBER.fullmatch(wording_of(node))
    return int(found[1]) if found else None


def _may_turn_pages(node: HtmlElement) -> bool:
    path = lineage(node)
    names = [f"{one.get('class', '')} {one.get('id', '')}" for one in path[2:][-5:]]
    is_disabled = (
        "disabled" in node.attrib
        or node.get("aria-disabled") == "true"
        or any(re.search(r"disabled(?![:\w])", name) for name in names[-2:])
    )
    return not (is_disabled or any(map(_NO_PAGER.search, names)) or any(map(is_hidden, path)))


def _offers_more(node: HtmlElement, source: Source, rows: Sequence[HtmlElement]) -> bool:
    label = wording_of(node)
    if url := link_target(node, source):
        is_onward = url != source.url and url.site == source.url.site
        return is_onward and bool(_LOAD_MORE.fullmatch(label) and re.search(r"\d", url.location))
    if _LOAD_MORE.fullmatch(label):
        return True
    if _MORE.fullmatch(label):  # which may as well unfold a text, unless it ends the list
        return bool(rows) and not set(lineage(rows[-1])[-3:-1]).isdisjoint(lineage(node)[-3:])
    # The last page has a next link too, which does nothing.
    calls = re.search(r"(?<!void)\(", node.get("href", "") + node.get("onclick", ""))
    pager = lineage(node)[-3:][0]
    return says_next(node) and bool(calls or 2 in map(_number, pager.iter("a", "button", "li")))


def _click_selector(node: HtmlElement) -> str:
    """CSS. A pager grows and shrinks, but its next link keeps its distance from the end."""
    root = lineage(node)[0]
    if _number(node) is not None:
        return next_selector(node) if " + " in next_selector(node) else full_path(node)
    selector = page_selector(node)
    if not selector.startswith(".") and "nth-" not in selector:
        return selector
    return next(
        (css for css in _from_the_end(node) if select(css, root) == [node]), full_path(node)
    )


def _from_the_end(node: HtmlElement) -> Iterator[str]:
    steps = ""
    for inner, outer in pairwise(lineage(node)[:-5:-1]):
        place = 1 + len(list(inner.itersiblings(str(inner.tag))))
        steps = f" > {tag(inner)}:nth-last-of-type({place}){steps}"
        yield from (one.css + steps for one in choices(outer))


def _numbered_pager(link: HtmlElement, source: Source) -> Draft:
    """For a pager that has only numbers, and does not mark the current one."""
    links = _numbers_beside(link, source)
    later = [(number, url) for number, (_, url) in sorted(links.items()) if number > 1]
    if not later or any(_DATED.search(url.path) and not url.query for _, url in later):
        return {}
    if keys := _counting_parameter(later, source.url):
        return keys
    template = _counting_path(later)
    if not template:
        return {}
    numbered = {"uri": template, "pageParam": "page"}
    firsts = [source.url, *(url for number, (_, url) in links.items() if number == 1)]
    if template.replace("{page}", "1") in map(str, firsts):
        return numbered
    # The first page has an address of its own. Of several links, a run takes the next number.
    selector = _all_of([node for node, _ in links.values()])
    return {"next": selector} if selector else numbered


def _numbers_beside(link: HtmlElement, source: Source) -> Numbered:
    """The links of its pager. Empty unless the numbers run on as a pager's do."""
    for holder in lineage(link)[-2:-5:-1]:
        links = {
            number: (node, url)
            for node in holder.iter("a")
            if (number := _number(node)) is not None
            if (url := link_target(node, source)) and url.site == source.url.site
        }
        if len(links) > 1 or re.search(r"(?<!\d)1(?!\d)", " ".join(holder.itertext())):
            is_pager = len(links) * 2 >= len(list(holder.iter("a"))) - 4
            return links if is_pager else {}
    return {}


def _counting_parameter(later: list[tuple[int, Url]], first: Url) -> Draft:
    own = dict(parse_qsl(first.query[1:]))
    queries = [(number, dict(parse_qsl(url.query[1:]))) for number, url in later]
    number, query = queries[0]
    for name, value in query.items():
        if not value.isdecimal() or any(url.path != first.path for _, url in later):
            continue
        # Pages are counted from 1 or from 0, or else rows are.
        start = 1 if int(value) == number else 0
        step = (int(value) - start) // (number - 1)
        if step and all(own | {name: str(start + (n - 1) * step)} == one for n, one in queries):
            return {"pageParam": name} | ({"pageStep": step} if step > 1 else {})
    return {}


def _counting_path(later: list[tuple[int, Url]]) -> str | None:
    """The address with `{page}` in the number's place."""
    number, url = later[0]
    location = url.location.replace("{", "%7B")
    for found in reversed(list(re.finditer(rf"(?<![\d%]){number}(?!\d)", location))):
        before, after = location[: found.start()], location[found.end() :]
        if all(f"{before}{n}{after}" == one.location for n, one in later):
            return None if before.endswith("$") else f"{url.origin}{before}{{page}}{after}"
    return None


def _all_of(links: list[HtmlElement]) -> str | None:
    """A selector for the pager's links, and no others."""
    holder = common_ancestor([lineage(links[0])[-2], *links])
    addresses = {link.get("href") for link in holder.iter("a")}
    for outer in (holder, *list(holder.iterancestors())[:2]):
        for choice in choices(outer):
            found = select(css := f"{choice.css} a", lineage(holder)[0])
            if choice.css != tag(outer) and {link.get("href") for link in found} == addresses:
                return css
    return None
