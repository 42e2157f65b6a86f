"""Finding the row in which the user saw the values that they typed."""

import re
import unicodedata
from collections.abc import Mapping
from difflib import get_close_matches
from urllib.parse import unquote

from lxml.html import HtmlElement

from aggregator.errors import InputError
from aggregator.learning.drafts import ADDRESS_ATTRIBUTES, Draft, Pick, draft_plan
from aggregator.learning.pages import UNKNOWN_ADDRESS, Page, html_root
from aggregator.learning.paging import find_next_link
from aggregator.learning.rows import common_ancestor, find_rows, lineage
from aggregator.seeker.element import Element
from aggregator.seeker.source import Source
from aggregator.seeker.visible import visible_text
from aggregator.urls import Url, parse_typed_url

_UNSEEN = frozenset("head script style template".split())
_LABELS = ("title", "alt", "datetime", "aria-label", "value", "content")
_ASIDE = re.compile(r"(?:aside|nav|footer)\b|.*\b(?:sidebar|widget|carousel|swiper|slider)\b")
_MOST_PLACES = 40


def learn(page: Page, values: Mapping[str, str]) -> Draft:
    source = page.source()
    root = html_root(source)
    finder = _Finder(root, source)
    places = {name: finder.places(name, value) for name, value in values.items()}
    order = {node: index for index, node in enumerate(root.iter("*"))}
    rarest = min(places.values(), key=len)
    rows = [
        {name: _nearest(picks, anchor.node, order) for name, picks in places.items()}
        for anchor in rarest[:_MOST_PLACES]
    ]
    return draft_plan(page.url, max(rows, key=_merit), find_next_link(root, source))


def _nearest(picks: list[Pick], anchor: HtmlElement, order: Mapping[HtmlElement, int]) -> Pick:
    around = set(lineage(anchor))

    def closeness(pick: Pick) -> tuple[int, bool, int, bool]:
        path = lineage(pick.node)
        distance = order[pick.node] - order[anchor]
        return len(around.intersection(path)), not pick.part, -abs(distance), distance > 0

    return max(picks, key=closeness)


def _merit(picks: Mapping[str, Pick]) -> tuple[bool, int, float]:
    """A list before a lone mention, whole values before parts, and then the main list."""
    nodes = [pick.node for pick in picks.values()]
    count = len(find_rows(nodes).all)
    names = (
        f"{node.tag!s} {node.get('class', '')}" for node in lineage(common_ancestor(nodes))[2:]
    )
    is_aside = any(map(_ASIDE.match, names))
    whole = sum(not pick.part for pick in picks.values())
    return count > 1, whole, count / 3 if is_aside else count


def _squashed(text: str) -> str:
    """Without the differences that can't be seen, or that typing does not keep."""
    return re.sub(r"[\s\u200b-\u200d\ufeff]+", "", unicodedata.normalize("NFKC", text)).casefold()


def _is_address(value: str) -> bool:
    """A date such as 2024/05/01 is not, though it may read as a relative link."""
    value = value.strip()
    return "/" in value and (value.startswith(("/", ".")) or parse_typed_url(value) is not None)


class _Finder:
    def __init__(self, root: HtmlElement, source: Source) -> None:
        self._source = source
        unseen = {node for top in root.iter(*_UNSEEN) for node in top.iter()}
        self._texts = {
            node: _squashed(visible_text(Element(node)))
            for node in root.iter("*")
            if node not in unseen
        }

    def places(self, name: str, value: str) -> list[Pick]:
        wanted = _squashed(value)
        if not wanted:
            raise InputError(f"{name}: give the value as the page shows it")
        holders = [node for node, text in self._texts.items() if wanted in text]
        outer = {node.getparent() for node in holders}
        in_text = [
            Pick(node, part="" if self._texts[node] == wanted else value)
            for node in holders
            if node not in outer
        ]
        in_text.sort(key=lambda pick: bool(pick.part))
        in_labels = (
            Pick(node, label)
            for node in self._texts
            for label in _LABELS
            if _squashed(node.get(label, "")) == wanted
        )
        links = self._links(value)
        found = links if links and _is_address(value) else in_text or links or list(in_labels)
        if not found:
            raise InputError(f"{name}: {value!r} is not on the page. {self._advice(value)}")
        return found

    def _links(self, value: str) -> list[Pick]:
        def key(url: Url | None) -> tuple[str, str] | None:
            # A saved page may not know its own host.
            return url and (
                "" if self._source.url == UNKNOWN_ADDRESS else url.site,
                unquote(url.path.rstrip("/") + url.query),
            )

        typed = parse_typed_url(value.strip()) if "/" in value else None
        wanted = {key(self._source.resolve(value)), key(typed)} - {None}
        return [
            Pick(node, attribute)
            for node in self._texts
            for attribute in ADDRESS_ATTRIBUTES
            if (given := node.get(attribute))
            if key(self._source.resolve(given)) in wanted
        ]

    def _advice(self, value: str) -> str:
        shown = {" ".join(visible_text(Element(node)).split()) for node in self._texts}
        shown |= {node.get("href", "") for node in self._texts}
        if near := get_close_matches(value, shown, n=1, cutoff=0.3):
            return f"The nearest is {near[0]!r}"
        return "Nothing there is like it. A script may add it, and scripts are not run"
