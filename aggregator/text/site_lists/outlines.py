"""Lists in markup: OPML and a browser's bookmarks."""

from collections import Counter
from html.parser import HTMLParser

from aggregator.text.site_lists.entries import BadLine, Entry, Unreadable
from aggregator.text.site_lists.fields import entry_of

_CONTAINERS = ("opml", "dl")
_BROWSERS_OWN = ("place:", "javascript:", "about:", "chrome:", "edge:")


def read_outlines(text: str) -> list[Entry | BadLine]:
    parser = _Parser()
    parser.feed(text)
    parser.close()
    if any(parser.unclosed[tag] > 0 for tag in _CONTAINERS):
        raise Unreadable("is cut off before its end")
    return [entry_of(values, f"line {line}") for line, values in parser.found]


class _Parser(HTMLParser):
    """An HTML parser also reads the bare `&` of a hand-written OPML, and expands no DTD."""

    def __init__(self) -> None:
        super().__init__()
        self.found: list[tuple[int, dict[str, str]]] = []
        self.unclosed: Counter[str] = Counter()
        self._text_is = ""  # a field of the last that was found
        self._previous_tag = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.unclosed[tag] += 1
        get = {name: value for name, value in attrs if value}.get
        if tag == "outline" and (get("htmlurl") or get("xmlurl") or get("url")):
            home = get("htmlurl") or get("url", "")  # a feed may give it as "/"
            self._add(
                url="" if get("xmlurl") and home.startswith("/") and home[1:2] != "/" else home,
                feed=get("xmlurl", ""),
                name=get("text") or get("title", ""),
                description=get("description", ""),
                tags=get("category", ""),
            )
        elif tag == "a" and not get("href", "about:").startswith(_BROWSERS_OWN):
            self._add(url=get("href", ""), feed=get("feedurl", ""), tags=get("tags", ""))
            self._text_is = "name"
        elif tag == "dd" and self._previous_tag == "a" and self.found:
            self._text_is = "description"
        elif self._text_is != "name" or tag == "dt":
            self._text_is = ""
        self._previous_tag = tag

    def _add(self, **values: str) -> None:
        self.found.append((self.getpos()[0], values))

    def handle_endtag(self, tag: str) -> None:
        self.unclosed[tag] -= 1
        if tag in ("a", "dd", "dl"):
            self._text_is = ""

    def handle_data(self, data: str) -> None:
        if field := self._text_is:
            _, values = self.found[-1]
            values[field] = values.get(field, "") + data
