"""Finding the row in which the user saw the values that they typed."""

import re
from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from urllib.parse import unquote

from lxml.html import HtmlElement

from aggregator.errors import InputError
from aggregator.learning.drafts import Draft, new_draft
from aggregator.learning.fields.picks import ADDRESS_ATTRIBUTES, Pick
from aggregator.learning.fields.trimming import mentions, squashed
from aggregator.learning.markup.elements import common_ancestor, holder_of, lineage, text_of
from aggregator.learning.pages import UNKNOWN_ADDRESS, Page, html_root
from aggregator.learning.tracks import rows_of, track_for
from aggregator.seeker.addresses import address_of
from aggregator.seeker.element import Element
from aggregator.seeker.source import Source
from aggregator.seeker.visible import is_hidden
from aggregator.urls import Url, parse_typed_url

_UNSEEN = frozenset("head script style template".split())
_LABELS = ("title", "alt", "datetime", "aria-label", "value", "content")
_ASIDE = re.compile(r"(?:aside|nav|footer)\b|.*\b(?:sidebar|widget|carousel|swiper|slider)\b")
_MOST_PLACES = 40
_LIST_SEPARATOR = re.compile(r"[，、]|(?<!\d),|,(?!\d)")


def learn(page: Page, values: Mapping[str, str]) -> Draft:
    """For an HTML page. The draft has no pager."""
    source = page.source()
    root = html_root(source)
    finder = _Finder(root, source)
    places = {name: finder.places(name, value) for name, value in values.items()}
    order = {node: index for index, node in enumerate(root.iter("*"))}
    rarest = min(places.values(), key=len)
    rows = [
        {
            name: _nearest(_besides(picks, anchor), anchor.node, order)
            for name, picks in places.items()
        }
        for anchor in rarest[:_MOST_PLACES]
    ]
    rows += [_apart(row, values, places, order) for row in rows if _distinct(row) < len(row)]
    best = max(rows, key=_merit)
    return new_draft(page.url, track_for(best, are_values=True))


def list_members(typed: str) -> list[str]:
    return [one for one in _LIST_SEPARATOR.split(typed) if one.strip()]


def plain_location(url: Url) -> str:
    """The path and query, without the differences that typing does not keep."""
    return unquote(url.path.rstrip("/") + url.query)


def _apart(
    row: Mapping[str, Pick],
    values: Mapping[str, str],
    places: Mapping[str, list[Pick]],
    order: Mapping[HtmlElement, int],
) -> dict[str, Pick]:
    """Fields with one value each take a place that has it: by their names, and else in order."""
    moved = dict(row)
    for shared in set(row.values()):
        names = [name for name in values if row[name] == shared]
        free = list(places[names[0]])
        taken: list[Pick] = []
        while free and len(taken) < len(names):
            taken.append(_nearest(free, shared.node, order))
            free.remove(taken[-1])
        taken.sort(key=lambda pick: (order[pick.node], pick.mention))
        for name in sorted(names, key=lambda name: not any(_is_named(one, name) for one in taken)):
            if taken:
                moved[name] = next((one for one in taken if _is_named(one, name)), taken[0])
                taken.remove(moved[name])
    return moved


def _besides(picks: list[Pick], anchor: Pick) -> list[Pick]:
    """A summary may mention the title, which is then meant where it stands alone, next to it."""
    if anchor.part or anchor.attribute:
        return picks
    near = set(lineage(anchor.node)[-2:][0].iter())
    if not any(pick.node in near and not pick.part for pick in picks):
        return picks
    return [pick for pick in picks if not (pick.part and pick.node is anchor.node)]


def _is_named(pick: Pick, name: str) -> bool:
    return name.casefold() in re.split(r"[\s_-]+", pick.node.get("class", "").casefold())


def _distinct(picks: Mapping[str, Pick]) -> int:
    return len(set(picks.values()))


def _nearest(picks: list[Pick], anchor: HtmlElement, order: Mapping[HtmlElement, int]) -> Pick:
    around = set(lineage(anchor))

    def closeness(pick: Pick) -> tuple[int, bool, int, bool]:
        path = lineage(pick.node)
        distance = order[pick.node] - order[anchor]
        return len(around.intersection(path)), not pick.part, -abs(distance), distance > 0

    return max(picks, key=closeness)


def _merit(picks: Mapping[str, Pick]) -> tuple[bool, int, int, float]:
    """A list before a lone mention, then a place for each field, whole values, the main list."""
    nodes = [pick.node for pick in picks.values()]
    count = len(rows_of(picks).all)
    names = (
        f"{node.tag!s} {node.get('class', '')}" for node in lineage(common_ancestor(nodes))[2:]
    )
    is_aside = any(map(_ASIDE.match, names))
    whole = sum(not pick.part for pick in picks.values())
    return count > 1, _distinct(picks), whole, count / 3 if is_aside else count


def _is_address(value: str) -> bool:
    """A date such as 2024/05/01 is not, though it may read as a relative link."""
    value = value.strip()
    return "/" in value and (value.startswith(("/", ".")) or parse_typed_url(value) is not None)


def _addresses(node: HtmlElement, attribute: str) -> list[str]:
    """An image is known by any of its addresses: lazy ones, and those of its other sizes."""
    found = {node.get(attribute, "")}
    if node.tag == "img" and attribute == "src":
        sizes = f"{node.get('srcset', '')} {node.get('data-srcset', '')}".split()
        found |= {address_of(Element(node)), *(one.rstrip(",") for one in sizes if "/" in one)}
    return [address for address in found if address]


class _Finder:
    def __init__(self, root: HtmlElement, source: Source) -> None:
        self._source = source
        unseen = {node for top in root.iter(*_UNSEEN) for node in top.iter()}
        self._texts = {
            node: squashed(text_of(node)) for node in root.iter("*") if node not in unseen
        }

    def places(self, name: str, value: str) -> list[Pick]:
        wanted = squashed(value)
        if not wanted:
            raise InputError(f"{name}: give the value as the page shows it")
        in_text = self._in_text(value)
        wholes = {pick.node for pick in in_text if not pick.part}
        lists = self._lists(value)
        if lists and (not wholes or any(wholes.intersection(lineage(one.node)) for one in lists)):
            return lists
        in_labels = (
            Pick(node, label)
            for node in self._texts
            for label in _LABELS
            if squashed(node.get(label, "")) == wanted
        )
        links = self._links(value)
        found = links if links and _is_address(value) else in_text or links or list(in_labels)
        if not found:
            raise InputError(f"{name}: {value!r} is not on the page. {self._advice(value)}")
        return found

    def _in_text(self, value: str) -> list[Pick]:
        """Whole texts before parts, and what is shown before what is hidden."""
        wanted = squashed(value)
        holders = [node for node, text in self._texts.items() if wanted in text]
        outer = {node.getparent() for node in holders}
        # An element may have the value in its own text as well as in a child's.
        found = [
            pick
            for node in holders
            if node not in outer or any(mentions(value, text) for text in node.xpath("text()"))
            for pick in self._picks(node, value)
        ]
        shown = [pick for pick in found if not is_hidden(pick.node)]
        return sorted(shown or found, key=lambda pick: bool(pick.part))

    def _picks(self, node: HtmlElement, value: str) -> list[Pick]:
        if self._texts[node] == squashed(value):
            return [Pick(node)]
        text = text_of(node)
        count = len(mentions(value, text)) or any(
            mentions(squashed(value), squashed(one)) for one in [text, *node.xpath("text()")]
        )
        return [Pick(node, part=value, mention=index) for index in range(count)]

    def _lists(self, value: str) -> list[Pick]:
        """Where `a, b` are the texts of neighbours, such as tags. `a,` is a list of one."""
        members = list_members(value)
        if not members or not _LIST_SEPARATOR.search(value):
            return []
        return [
            replace(pick, every=True)
            for pick in self._in_text(members[0])
            if not pick.part
            if {*map(squashed, members)} <= self._neighbours(pick.node)
        ]

    def _neighbours(self, node: HtmlElement) -> set[str]:
        return {self._texts.get(one, "") for one in holder_of(node).iter(str(node.tag))}

    def _links(self, value: str) -> list[Pick]:
        def key(url: Url | None) -> tuple[str, str] | None:
            # A saved page may not know its own host.
            return url and (
                "" if self._source.url == UNKNOWN_ADDRESS else url.site,
                plain_location(url),
            )

        typed = parse_typed_url(value.strip()) if "/" in value else None
        wanted = {key(self._source.resolve(value)), key(typed)} - {None}
        return [
            Pick(node, attribute)
            for node in self._texts
            for attribute in ADDRESS_ATTRIBUTES
            for given in _addresses(node, attribute)
            if key(self._source.resolve(given)) in wanted
        ]

    def _advice(self, value: str) -> str:
        shown = {" ".join(text_of(node).split()) for node in self._texts}
        shown |= {node.get("href", "") for node in self._texts}
        if near := get_close_matches(value, shown, n=1, cutoff=0.3):
            return f"The nearest is {near[0]!r}"
        return "Nothing there is like it. A script may add it, and scripts are not run"
