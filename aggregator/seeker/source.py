"""A fetched or saved page, ready to be searched."""

import codecs
import string
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any
from urllib.parse import quote

from aggregator.encoding import decode_with_encoding
from aggregator.errors import InputError, suggest
from aggregator.net.messages import FetchError
from aggregator.seeker.element import Element
from aggregator.seeker.model import Header
from aggregator.seeker.script_data import load_json, looks_like_json
from aggregator.seeker.searcher import PlanSearcher, Searcher, is_xml
from aggregator.seeker.selectors import Selection
from aggregator.seeker.tables import Guesses
from aggregator.urls import Url, parse_url

SearcherClass = Callable[..., PlanSearcher]

_PARSER_DEPTH = 2040  # libxml2 stops reading a little past this
_BASE = Selection("/html/head/base/@href", "xpath")


def choose_searcher(header: Header, registered: Mapping[str, Any]) -> Any:
    name = header.searcher_name
    if name is None:
        return Searcher
    if name not in registered:
        hint = suggest(name, registered) if registered else "none is registered"
        raise InputError(f"no searcher {name!r} in the AGGREGATOR_SEARCHERS setting; {hint}")
    return registered[name]


def decode_page(body: bytes, content_type: str = "") -> tuple[str, str | None]:
    """Its text, and its encoding if the bytes or a declaration show it."""
    encoding, text = decode_with_encoding(body, content_type)
    declares = "charset" in content_type.lower() or b"charset" in body[:4096].lower()
    return text, encoding if declares or not body.isascii() else None


def with_encoded_query(address: str, encoding: str) -> str:
    """Browsers write a query in the page's encoding, and the rest of a URL in UTF-8."""
    path, mark, query = address.partition("?")
    if not query:
        return address
    return path + mark + quote(query, string.punctuation, encoding, "xmlcharrefreplace")


def _depth_at_the_end(root: Element) -> int:
    node, depth = root.node, 0
    while len(node):
        node, depth = node[-1], depth + 1
    return depth


class JsonSearcher:
    """The current set of JSON values, which only JMESPath can narrow."""

    def __init__(self, *data: Any) -> None:
        self._data = data
        self.results: list[Any] = list(data)

    def search(self, tag: str = "", name: str = "", value: str | None = None) -> None:
        if tag.strip() or name.strip():
            self.results = []

    def select(self, selection: Selection) -> None:
        self.results = [found for value in self.results for found in selection.apply(value)]

    def reset(self) -> None:
        self.results = list(self._data)


class Source:
    searcher: PlanSearcher | JsonSearcher
    unread: Callable[[str, list[Any]], list[int]] | None = None
    """For a page that is harvested again and again: the places of a track's new matches."""

    def __init__(
        self,
        text: str,
        url: Url,
        *,
        content_type: str = "",
        kind: str | None = None,
        encoding: str = "utf-8",
        searcher: SearcherClass = Searcher,
        guesses: dict[str, Guesses] | None = None,
    ) -> None:
        """`encoding` is the one that the page came in, and so that of its links' queries.

        The pages of a run share `guesses`: what each track took for its tables' headers.
        """
        self.guesses = {} if guesses is None else guesses
        self.url = url
        self.text = text
        self.searcher_class = searcher
        is_wide = codecs.lookup(encoding).name.startswith(("utf-16", "utf-32"))
        self._encoding = "utf-8" if is_wide else encoding
        self.is_json = False
        declared_json = kind == "json" or (not kind and "json" in content_type.partition(";")[0])
        if declared_json or (not kind and looks_like_json(text)):
            try:
                self.searcher = JsonSearcher(load_json(text))
                self.is_json = True
            except ValueError as error:
                if declared_json:
                    raise FetchError(f"not valid JSON: {error}") from None
        if not self.is_json:
            self.searcher = searcher(
                text, xml=kind == "xml" if kind else is_xml(text, content_type)
            )
        self.root: Any = self.searcher.results[0]
        if not self.is_json and _depth_at_the_end(self.root) >= _PARSER_DEPTH:
            raise FetchError(f"its elements nest over {_PARSER_DEPTH:,} deep, so the rest was lost")
        bases = (parse_url(href, str(url)) for href in _BASE.apply(self.root))
        self._base = str(next(bases, None) or url)

    @cached_property
    def language(self) -> str:
        """As the page declares it, such as `de-AT`."""
        return str(self.root.node.get("lang", "")) if isinstance(self.root, Element) else ""

    def resolve(self, href: str) -> Url | None:
        return parse_url(with_encoded_query(href.strip(), self._encoding), self._base)
