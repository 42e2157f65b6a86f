"""Taking session ids out of addresses, where they make one page look like many."""

import re
from collections import defaultdict
from collections.abc import Container

from aggregator.crawl.journal import Journal
from aggregator.urls import Url

_IN_PATH = re.compile(r";(?:j|php)?sess(?:ion)?id=[^/;]*|/\((?:[a-z]\(\w{24,}\))+\)(?=/)", re.I)
_IN_QUERY = re.compile(
    r"(?:phpsessid|jsessionid|aspsessionid\w*|asp\.net_sessionid|cfid|cftoken|oscsid|zenid)=.*"
    r"|\w*sess(?:ion)?[_-]?id=[^&]{16,}",
    re.IGNORECASE,
)
# These also name stories, searches and the sessions of a conference.
_PERHAPS = re.compile(r"(?:s|\w*sid|\w*sess(?:ion)?)=(?=[a-z]*\d)[a-z\d]{16,}", re.IGNORECASE)
_TOKEN = re.compile(r"(?=.*[a-z])(?=.*\d)[a-z\d]{6,}|[a-f\d-]{16,}", re.IGNORECASE)


class SessionIds:
    """Goes beyond the well-known names, by how one site uses its parameters."""

    def __init__(self, journal: Journal) -> None:
        self._learnt = journal.table("session parameters", dict[str, bool]())

    def strip(self, url: Url) -> Url:
        return without_session_id(url, self._learnt)

    def strip_links(self, links: list[Url], asked: Url) -> list[Url]:
        """The links of the page that was `asked` for. An id is the same in all that have it."""
        paths: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for url in links:
            for name, value in _parameters(url).items():
                paths[name][value].add(url.path)
        sent, doubtful = _parameters(asked), set()
        for name, by_value in paths.items():
            (value, leads_to), *others = by_value.items()
            if others or sent.get(name) == value:
                continue
            if name not in sent and _PERHAPS.fullmatch(f"{name}={value}"):
                doubtful.add(name)
            elif name in sent and len(leads_to) > 1 and _TOKEN.fullmatch(value):
                self._learnt[name] = True  # we sent one, and were handed another for every page
        names = {*doubtful, *self._learnt}
        return [without_session_id(url, names) for url in links]


def without_session_id(url: Url, also: Container[str] = ()) -> Url:
    """Leave out those with well-known names, and the parameters named in `also`."""
    if not (url.query or ";" in url.path or "(" in url.path):
        return url
    query = "&".join(
        pair
        for pair in url.query[1:].split("&")
        if not (pair.partition("=")[0] in also or _IN_QUERY.fullmatch(pair))
    )
    return url._replace(path=_IN_PATH.sub("", url.path), query=query and f"?{query}")


def _parameters(url: Url) -> dict[str, str]:
    return dict(pair.partition("=")[::2] for pair in url.query[1:].split("&") if pair)
