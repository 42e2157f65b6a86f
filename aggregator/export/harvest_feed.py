"""A plan's new rows as an Atom feed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from lxml import etree

from aggregator import limits
from aggregator.export.atom_xml import NAMESPACE, atom, document, xml_text
from aggregator.export.row_keys import filled, identity
from aggregator.export.spreadsheet import cell_text
from aggregator.pages.labels import web_address
from aggregator.strings import shortened
from aggregator.system import timestamp

_TITLE_CHARS = 200

_TITLES = ("title", "标题", "headline", "subject", "name", "名称")
_LINKS = ("link", "url", "href", "链接", "网址")
_IMAGE = re.compile(r"\.(?:avif|gif|jpe?g|png|svg|webp)(?:$|[?#])", re.IGNORECASE)


def feed(name: str, key: Sequence[str], news: Iterable[Mapping[str, Any]], earlier: Path) -> str:
    """The rows of `news` in the site's order, and then the entries of the `earlier` feed."""
    rows = islice((record for record in news if record.get("fields")), limits.PLAN_FEED_ENTRIES)
    entries: dict[str | None, etree._Element] = {}
    for entry in [*(_entry(name, key, row) for row in rows), *_entries_of(earlier)]:
        entries.setdefault(entry.findtext(f"{{{NAMESPACE}}}id"), entry)
    root = atom.feed(
        atom.id(uuid5(NAMESPACE_URL, xml_text(name)).urn),
        atom.title(xml_text(name)),
        atom.updated(timestamp()),
        atom.author(atom.name(xml_text(name))),
        *islice(entries.values(), limits.PLAN_FEED_ENTRIES),
    )
    return document(root)


def _entries_of(path: Path) -> list[etree._Element]:
    parser = etree.XMLParser(remove_blank_text=True, resolve_entities=False)
    try:
        return etree.fromstring(path.read_bytes(), parser).findall(f"{{{NAMESPACE}}}entry")
    except (FileNotFoundError, etree.XMLSyntaxError):
        return []


def _entry(name: str, key: Sequence[str], record: Mapping[str, Any]) -> etree._Element:
    texts = {xml_text(k): xml_text(cell_text(v)) for k, v in filled(record["fields"]).items()}
    lines = (f"{k}: {shortened(text, limits.PLAN_FEED_VALUE_CHARS)}" for k, text in texts.items())
    link = _link(texts) or web_address(xml_text(record["url"]))
    return atom.entry(
        atom.id(uuid5(NAMESPACE_URL, f"{xml_text(name)} {identity(key, record).hex()}").urn),
        atom.title(shortened(_title(texts) or link or xml_text(name), _TITLE_CHARS)),
        *([atom.link(rel="alternate", href=link)] if link else []),
        atom.updated(timestamp()),
        atom.content("\n".join(lines), type="text"),
    )


def _title(texts: Mapping[str, str]) -> str:
    """A field named like one, or else the longest text that is short enough to be one."""
    words = {name: text for name, text in texts.items() if not web_address(text)}
    short = [text for text in words.values() if len(text) <= _TITLE_CHARS]
    best = max(short, key=lambda text: (sum(map(str.isalpha, text)), len(text)), default="")
    return _named(words, _TITLES) or best or next(iter(words.values()), "")


def _link(texts: Mapping[str, str]) -> str:
    """A field named like one, or else the first address that is no picture's."""
    links = {name: text for name, text in texts.items() if web_address(text) and " " not in text}
    return _named(links, _LINKS) or next((u for u in links.values() if not _IMAGE.search(u)), "")


def _named(texts: Mapping[str, str], names: Sequence[str]) -> str:
    lowered = {name.lower(): text for name, text in texts.items()}
    return next((lowered[name] for name in names if lowered.get(name)), "")
