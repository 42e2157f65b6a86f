"""The directory's latest posts as an Atom feed."""

from collections.abc import Sequence
from uuid import NAMESPACE_URL, uuid5

from lxml import etree

from aggregator.export.atom_xml import atom, document, xml_text
from aggregator.pages.masthead import Masthead
from aggregator.store.directory.latest_posts import LatestPost

FILE_NAME = "atom.xml"

_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def feed(masthead: Masthead, language: str, posts: Sequence[LatestPost]) -> str:
    """`posts` are newest first. The feed is as new as the first, so the clock changes nothing."""
    title, about, url = map(xml_text, masthead)
    root = atom.feed(
        {_LANG: language},
        atom.id(url or uuid5(NAMESPACE_URL, title).urn),
        atom.title(title),
        atom.updated(_moment(posts[0]["date"] if posts else None)),
        atom.link(rel="self", type="application/atom+xml", href=url + FILE_NAME),
        atom.link(rel="alternate", type="text/html", href=url or "index.html"),
        *([atom.subtitle(about)] if about else []),
        *map(_entry, posts),
    )
    return document(root)


def _entry(post: LatestPost) -> etree._Element:
    url, summary = xml_text(post["url"]), xml_text(post["summary"])
    return atom.entry(
        atom.id(url),
        atom.title(xml_text(post["title"]) or url),
        atom.link(rel="alternate", href=url),
        atom.published(_moment(post["date"])),
        atom.updated(_moment(post["date"])),
        atom.author(atom.name(xml_text(post["site_title"]) or post["domain"])),
        *(atom.category(term=tag) for tag in map(xml_text, post["tags"]) if tag),
        *([atom.summary(summary)] if summary else []),
    )


def _moment(day: str | None) -> str:
    """Noon, which is the same day for nearly every reader. Only a post's day is known."""
    return f"{day or '1970-01-01'}T12:00:00Z"
