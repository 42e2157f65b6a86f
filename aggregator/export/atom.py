"""The directory's latest posts as an Atom feed."""

import re
from collections.abc import Sequence
from uuid import NAMESPACE_URL, uuid5

from lxml import etree
from lxml.builder import ElementMaker

from aggregator.export.ownership import MARK
from aggregator.pages.masthead import Masthead
from aggregator.store.directory.latest_posts import LatestPost
from aggregator.strings import one_line

FILE_NAME = "atom.xml"

_NAMESPACE = "http://www.w3.org/2005/Atom"
_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_NOT_CHARACTERS = re.compile("[\ufffe\uffff]")
_atom = ElementMaker(namespace=_NAMESPACE, nsmap={None: _NAMESPACE})


def feed(masthead: Masthead, language: str, posts: Sequence[LatestPost]) -> str:
    """`posts` are newest first. The feed is as new as the first, so the clock changes nothing."""
    title, about, url = map(_text, masthead)
    root = _atom.feed(
        {_LANG: language},
        _atom.id(url or uuid5(NAMESPACE_URL, title).urn),
        _atom.title(title),
        _atom.updated(_moment(posts[0]["date"] if posts else None)),
        _atom.link(rel="self", type="application/atom+xml", href=url + FILE_NAME),
        _atom.link(rel="alternate", type="text/html", href=url or "index.html"),
        *([_atom.subtitle(about)] if about else []),
        *map(_entry, posts),
    )
    body = etree.tostring(root, encoding="unicode", pretty_print=True)
    return f'<?xml version="1.0" encoding="utf-8"?>\n<!-- {MARK} -->\n{body}'


def _entry(post: LatestPost) -> etree._Element:
    url, summary = _text(post["url"]), _text(post["summary"])
    return _atom.entry(
        _atom.id(url),
        _atom.title(_text(post["title"]) or url),
        _atom.link(rel="alternate", href=url),
        _atom.published(_moment(post["date"])),
        _atom.updated(_moment(post["date"])),
        _atom.author(_atom.name(_text(post["site_title"]) or post["domain"])),
        *(_atom.category(term=tag) for tag in map(_text, post["tags"]) if tag),
        *([_atom.summary(summary)] if summary else []),
    )


def _moment(day: str | None) -> str:
    """Noon, which is the same day for nearly every reader. Only a post's day is known."""
    return f"{day or '1970-01-01'}T12:00:00Z"


def _text(text: str) -> str:
    return one_line(_NOT_CHARACTERS.sub("", text))
