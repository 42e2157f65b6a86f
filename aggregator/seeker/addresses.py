"""The address that an element links to or shows."""

import re

from aggregator.seeker.element import Element

_MEDIA = frozenset(("img", "source", "iframe", "video", "audio", "embed"))
_LAZY = """data-src data-original data-lazy-src data-original-src data-actualsrc data-lazyload
    data-lazy data-lazy-img data-echo data-ks-lazyload lazy-src""".split()
_LAZY_SETS = ("data-srcset", "data-lazy-srcset")
_PLACEHOLDER = re.compile(
    r"^(?:data:|about:|$)|(?:blank|placeholder|spacer|loading|lazy|1x1|pixel|transparent)[^/]*$",
    re.IGNORECASE,
)
# An address may hold commas, though not end in one.
_CANDIDATE = re.compile(r"([^\s,]\S*(?<!,))(?:\s+(\d+(?:\.\d+)?)[wx])?")


def address_of(element: Element) -> str:
    """As the page writes it. That of a lazy image is the one that a script would load."""
    node = element.node
    if not element.is_html:
        return node.get("href") or node.get("src") or _link_within(element) or element.text
    if node.tag == "picture":
        node = next(node.iter("img"), node)
    source: str = node.get("src", "").strip()
    if node.tag not in _MEDIA:
        return node.get("href") or source or _link_within(element)
    for name in _LAZY:
        address: str = node.get(name, "")
        if re.search("[./]", address) and not address.startswith("data:"):  # not data-lazy="true"
            return address
    sets = (*_LAZY_SETS, "srcset") if _PLACEHOLDER.search(source) else _LAZY_SETS
    return next(filter(None, (_largest(node.get(name, "")) for name in sets)), source)


def _link_within(element: Element) -> str:
    links = (link.get("href") for link in element.node.iterdescendants("a"))
    return next((href for href in links if href is not None), "")


def _largest(srcset: str) -> str:
    sizes = {
        found[1]: float(found[2] or 1)
        for found in _CANDIDATE.finditer(srcset)
        if not found[1].startswith("data:")
    }
    return max(sizes, key=sizes.__getitem__, default="")
