"""The link to the next page, named so that it is still the next one on later pages."""

import re
from collections.abc import Iterator

from lxml.html import HtmlElement

from aggregator.learning.markup.elements import lineage, wording_of
from aggregator.learning.markup.selectors import first_match, page_selector
from aggregator.learning.markup.traits import choices, is_stable, tag
from aggregator.seeker.source import Source
from aggregator.strings import printable

_WORDS = re.compile(
    r"\W*(?:下一?[页頁]|[后後]一?[页頁]|[更较較][早旧舊]的?(?:文章)?|次へ|next(?: page)?"
    r"|older(?: posts| entries| articles)?)\W*",
    re.IGNORECASE,
)
_NEXT = re.compile(r"(?<![a-z])(?:next|older)|Next")
_PAGER = re.compile(r"pag(?:er|in|e-?n|es\b)", re.IGNORECASE)
_LATER_PAGE = re.compile(r"(?:\bpaged?|\bp|index)[/=_-]?\d+(?:/|\.html?)?(?:$|[&#])")
_FORWARD_ICON = re.compile(r"(?:angle|arrow|chevron|caret)-?right")
_CURRENT = re.compile(r"current|active|selected")
_ARROWS = ("›", ">", "→", "»", ">>")
_LABELS = ("aria-label", "title")


def find_next_link(root: HtmlElement, source: Source) -> HtmlElement | None:
    def leads_on(link: HtmlElement) -> bool:
        url = source.resolve(link.get("href", ""))
        return url is not None and url != source.url and url.site == source.url.site

    ranks = {link: rank for link in root.iter("a", "link") if (rank := _rank(link))}
    return max(filter(leads_on, ranks), key=ranks.__getitem__, default=None)


def says_next(control: HtmlElement) -> bool:
    """By its words, its class or its arrow, wherever it leads."""
    return _rank(control) > 4


def _rank(link: HtmlElement) -> int:
    if "next" in link.get("rel", "").split():
        return 9 if link.tag == "a" else 7
    text = wording_of(link)
    if any(map(_WORDS.fullmatch, [text, *(link.get(label, "") for label in _LABELS)])):
        return 8
    names = [node.get("class", "") + " " + node.get("id", "") for node in lineage(link)[-4:]]
    if not (any(map(_PAGER.search, names)) or _LATER_PAGE.search(link.get("href", ""))):
        return 0
    if any(map(_NEXT.search, names[-2:])):
        return 6
    if not text and any(_FORWARD_ICON.search(icon.get("class", "")) for icon in link.iter("*")):
        return 5
    if text in _ARROWS:
        return 5 if len(text) == 1 and text != "»" else 3  # a double arrow may mean the last page
    return 4 if text.isdecimal() and _follows_current_number(link) else 0


def _follows_current_number(link: HtmlElement) -> bool:
    before = (next(node.itersiblings("*", preceding=True), None) for node in lineage(link)[-2:])
    return any(node is not None and _CURRENT.search(node.get("class", "")) for node in before)


def next_selector(link: HtmlElement) -> str:
    root = lineage(link)[0]
    for selector in _candidates(link):
        found = first_match(selector, root)
        if found is not None and found.get("href") == link.get("href"):
            return selector
    return page_selector(link)


def _candidates(link: HtmlElement) -> Iterator[str]:
    name, text = tag(link), re.sub(r"[ \t\r\n]+", " ", link.text_content()).strip(" ")
    if "next" in link.get("rel", "").split():
        yield f"{name}[rel=next]" if link.get("rel") == "next" else f"{name}[rel~=next]"
    parent = lineage(link)[-2]
    yield from (one.css for one in choices(link) if _NEXT.search(one.css))
    yield from (f"{one.css} > {name}" for one in choices(parent) if _NEXT.search(one.css))
    if text.isdecimal():  # whichever number comes after the current one
        for node, rest in ((link, name), (parent, f"{tag(parent)} > {name}")):
            before = next(node.itersiblings("*", preceding=True), None)
            if before is not None:
                own = set(before.get("class", "").split()) - set(node.get("class", "").split())
                yield from (f".{one} + {rest}" for one in sorted(own) if one.isidentifier())
                if before.tag != node.tag:
                    yield f"{choices(before)[0].css} + {rest}"
        return
    if text and "'" not in text and text == printable(text):
        yield f"//{name}[normalize-space()='{text}']"
    for label in _LABELS:
        if re.fullmatch(r"[\w ]+", value := link.get(label, "")):
            yield f"{name}[{label}='{value}']"
    for icon in link.iterdescendants("*"):
        names = filter(is_stable, reversed(icon.get("class", "").split()))
        yield from (f"{name}:has(.{one})" for one in names)
