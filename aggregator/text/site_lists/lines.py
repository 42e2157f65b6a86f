"""Lists in plain text: addresses with or without names, Markdown links, and labelled lines."""

import re
from collections.abc import Iterator, Sequence

from aggregator.lists import numbered_lines
from aggregator.text.site_lists.entries import BadLine, Entry, is_feed, is_image
from aggregator.text.site_lists.fields import (
    MARKDOWN_LINK,
    address,
    bad_line,
    entry_of,
    fields_named,
)
from aggregator.urls import Url

_BULLET = re.compile(r"^(?:[-*+•>]\s+|\d+(?:[.)]\s+|、))+")
_RULE = re.compile(r"[\W_]*")
_MARKDOWN_IMAGE = re.compile(r"!\[[^\[\]]*\]\([^()]*\)")
_LABELLED = re.compile(r"([^:：]{1,20})[:：](?![/／])\s*(.*)")
_SCHEME = re.compile("https?[:：][/／]{2}", re.IGNORECASE)
_BETWEEN_WORDS = re.compile(
    r"""([\s,;|，；、"'“”（）<>\ufeff\u200b]+|：(?![/／])|(?<=\s)\(|\)$"""
    rf"|(?<=[^\x00-\x7f])(?={_SCHEME.pattern})|:(?={_SCHEME.pattern}))"
)
_END_OF_A_NAME = re.compile(r"[,;|\t]|https?://")
_ENDS_A_CELL = re.compile(r"""[,;|\t，；][ "]*$""")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]+", re.ASCII)
_FILE_HOST = re.compile(r"(?:cdn|images?|img|pics?|static)\d*\.")
_AROUND_A_NAME = " \t,;|:-–—*，；、：\"'“”（<>("


def read_lines(text: str) -> Iterator[Entry | BadLine]:
    card: dict[str, str] = {}
    start = ""
    for number, whole in numbered_lines(text):
        line, place = _BULLET.sub("", whole), f"line {number}"
        field, value = _labelled(line)
        if card and (not field or field in card):
            yield entry_of(card, start)
            card = {}
        if field:
            start = start if card else place
            card[field] = value
        elif not _RULE.fullmatch(line):
            yield from _read_line(line, place)
    if card:
        yield entry_of(card, start)


def _labelled(line: str) -> tuple[str, str]:
    """The field and value of a line such as `名称：甲站`, as bloggers write to swap links."""
    if (found := _LABELLED.fullmatch(line)) and (fields := fields_named(found[1])):
        if "url" in fields and "name" in fields:
            return "url" if address(found[2]) else "name", found[2]
        return next(iter(fields)), found[2]
    return "", ""


def _read_line(line: str, place: str) -> Iterator[Entry | BadLine]:
    if links := MARKDOWN_LINK.findall(_MARKDOWN_IMAGE.sub("", line)):
        names = {target: name.strip("*_") for name, target in links}
        yield from _entries(list(names), names, place, line)
        return
    parts = _BETWEEN_WORDS.split(line)
    words = parts[::2]
    found = [word for word in words if address(word)]
    # Beside a full address, "Vue.js" or "Mr.Li" is a name. A row of addresses may mix both.
    if len(found) < len(list(filter(None, words))) and any(map(_SCHEME.match, found)):
        found = list(filter(_SCHEME.match, found))
    if not found:
        yield bad_line(place, line, line)
        return
    yield from (bad_line(place, w, w) for w in words if "://" in w and w not in found)
    at = 2 * words.index(found[0])
    before, after = "".join(parts[:at]), "".join(parts[at + 1 :])
    name = _without_email(before) or _END_OF_A_NAME.split(_without_email(after))[0]
    others = set(_sites(found)[1:]) - {found[0]}
    if name in found or (others and not _ENDS_A_CELL.search(before)):
        name = ""
    elif name:  # a row, in which further addresses are an avatar or part of a text
        site = _likeliest_home(_sites(found) or found)
        found = [site, *(word for word in found if word not in _sites(found))]
    yield from _entries(found, {found[0]: name}, place, line)


def _without_email(text: str) -> str:
    """A name is published, and the address in the next cell is not meant to be."""
    return _EMAIL.sub("", text).strip(_AROUND_A_NAME)


def _likeliest_home(written: Sequence[str]) -> str:
    """The first, unless it is a picture's by its host and another follows."""
    homes = (w for w in written if (url := address(w)) and not _is_hosted_file(url))
    return next(homes, written[0])


def _is_hosted_file(url: Url) -> bool:
    return not url.is_home and bool(_FILE_HOST.match(url.host))


def _sites(written: Sequence[str]) -> list[str]:
    """Those that are no feed or picture."""
    return [w for w in written if not ((url := address(w)) and (is_feed(url) or is_image(url)))]


def _entries(
    written: Sequence[str], names: dict[str, str], place: str, line: str
) -> Iterator[Entry | BadLine]:
    feeds = [word for word in written if (url := address(word)) and is_feed(url)]
    sites = _sites(written)
    if not (sites or feeds):
        yield BadLine(place, "it has only the address of a picture", line)
    for site in sites or feeds:
        feed = feeds[0] if feeds and len(sites) == 1 else ""
        yield entry_of({"url": site, "name": names.get(site, ""), "feed": feed}, place)
