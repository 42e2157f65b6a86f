"""Data inside data: what a track's `parse` makes of its matches."""

from collections.abc import Iterator
from typing import Any

from aggregator.seeker.element import Element
from aggregator.seeker.script_data import data_in
from aggregator.seeker.searcher import PlanSearcher
from aggregator.seeker.selectors import Selection
from aggregator.seeker.source import JsonSearcher, SearcherClass


class Fragments:
    """One current set over several pieces of markup."""

    def __init__(self, searchers: list[PlanSearcher]) -> None:
        self._searchers = searchers

    @property
    def results(self) -> list[Element]:
        return [element for searcher in self._searchers for element in searcher.results]

    def search(self, tag: str = "", name: str = "", value: str | None = None) -> None:
        for searcher in self._searchers:
            searcher.search(tag, name, value)

    def select(self, selection: Selection) -> None:
        for searcher in self._searchers:
            searcher.select(selection)


def parse_as_json(matches: list[Any]) -> tuple[JsonSearcher, list[Any]]:
    """What further tracks search, and what this one found, where an array is its members."""
    values = [value for match in matches for value in _values(match)]
    found = [one for value in values for one in (value if isinstance(value, list) else [value])]
    return JsonSearcher(*values), found


def parse_as_html(matches: list[Any], searcher: SearcherClass) -> tuple[Fragments, list[Any]]:
    """What further tracks search, and what this one found."""
    # JSON can hold half of a surrogate pair, which the parser can't.
    texts = (_content(match).encode(errors="replace").decode() for match in matches)
    fragments = Fragments([searcher(text, xml=False) for text in texts if text.strip()])
    return fragments, list(map(_body, fragments.results))


def _values(match: Any) -> Iterator[Any]:
    if isinstance(match, dict | list):
        yield match
    else:
        yield from data_in(match.text if isinstance(match, Element) else _content(match))


def _content(match: Any) -> str:
    if isinstance(match, Element):
        return match.html if match.children else "".join(match.node.itertext())
    return match if isinstance(match, str) else ""


def _body(root: Element) -> Element:
    """Without the `html` that the parser has put around it."""
    children = root.children
    return children[0] if len(children) == 1 else root
