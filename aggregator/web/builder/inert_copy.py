"""An inert copy of an untrusted page, written afresh from its tree.

It has no scripts and no addresses. `data-n` numbers each element as the spider's tree has it, so it
does not matter that a browser would have parsed the page otherwise.
"""

import asyncio
import re
from collections.abc import Iterator
from html import escape

from lxml import etree
from lxml.html import HtmlElement

from aggregator.errors import AggregatorError
from aggregator.learning.pages import fetch_page
from aggregator.net.fetcher import Fetcher
from aggregator.net.messages import Query
from aggregator.seeker.source import Source
from aggregator.web.builder.json_tree import TREE_STYLE, json_tree

POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src data:;"
    " form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
)
_KEPT_TAGS = frozenset(
    """a abbr address article aside b blockquote body br button caption center cite code dd del
    details div dl dt em figcaption figure font footer h1 h2 h3 h4 h5 h6 header hgroup hr html i
    img ins kbd label li main mark nav ol p pre q s section small span strong sub summary sup
    table tbody td tfoot th thead time tr u ul""".split()
)
_DROPPED_TAGS = frozenset(
    "head script style link meta base template svg iframe object embed input select".split()
)
_KEPT_ATTRIBUTES = frozenset(
    "class id style title alt lang dir colspan rowspan width height align open role".split()
)
# An address may hold ; or ). Ends are optional, so that a text without them is searched only once.
_QUOTED = r""" "[^"\n]*" | '[^'\n]*' """
_CSS_ADDRESS = re.compile(
    rf"""@import (?: {_QUOTED} | \([^()"']*\) | [^;] )* ;?
    | @font-face [^}}]* \}}?
    | url\( (?!\W?data:) (?: {_QUOTED} | [^)] )* \)?""",
    re.IGNORECASE | re.VERBOSE,
)
_BLANK_IMAGE = (
    "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' width='48' height='32'/%3E"
)
_MOST_STYLESHEETS = 12
_STYLESHEET_SECONDS = 8
# Important rules in a layer outrank the site's. picking.js sets the attributes.
_OUR_STYLE = """
img { background: #8883; min-width: 1em; min-height: 1em }
[data-icon]:not([data-cover])::after { content: "↗" }
@layer builder {
  [data-n] { cursor: crosshair !important; pointer-events: auto !important; filter: none !important;
    animation-duration: 0s !important; animation-delay: 0s !important; transition: none !important }
  [data-n]::before, [data-n]::after, [data-n][data-cover], [data-cover] [data-n] {
    pointer-events: none !important }
  html, body { overflow: visible !important }
  html::before, html::after, body::before, body::after { display: none !important }
  [data-unfolded] { display: revert !important }
  [data-revealed] { opacity: 1 !important; visibility: visible !important;
    transform: none !important }
  [data-unpinned] { position: static !important; transform: none !important }
  [data-dismissed] { display: none !important }
  [data-row] { outline: 1px dashed #888 !important; outline-offset: -1px }
  [data-mark] { outline: 2px solid var(--mark) !important; outline-offset: -1px;
    box-shadow: inset 0 0 0 100vmax color-mix(in srgb, var(--mark) 20%, transparent) !important }
  [data-pointed] { outline: 2px dashed #b8432a !important }
}
"""
_IMPORTANT = re.compile(r"!\s*important", re.IGNORECASE)


def numbered(root: etree._Element) -> list[HtmlElement]:
    return list(root.iter("*"))  # type: ignore[arg-type]


async def fetch_styles(source: Source, fetcher: Fetcher) -> str:
    async def read(node: HtmlElement) -> str:
        if node.tag == "style":
            return node.text or ""
        url = source.resolve(node.get("href", ""))
        try:
            async with asyncio.timeout(_STYLESHEET_SECONDS):
                return (await fetch_page(fetcher, Query(url))).markup if url else ""
        except (AggregatorError, TimeoutError):  # the page is usable without it
            return ""

    if source.is_json:
        return ""
    for_screen = "[not(@media='print')][not(ancestor::noscript)]"
    links = f"(//link[@rel='stylesheet']{for_screen})[position() <= {_MOST_STYLESHEETS}]"
    nodes = source.root.node.xpath(f"{links} | //style{for_screen}")
    return "\n".join(await asyncio.gather(*map(read, nodes)))


def inert_copy(source: Source, styles: str) -> str:
    if source.is_json:
        css, body = TREE_STYLE, json_tree(source.root)
    else:
        css = _CSS_ADDRESS.sub("", styles).replace("<", r"\3c ")
        body = "".join(_parts(source.root.node, source.root.is_html))
    return f"<!doctype html><style>{css}</style><style>{_OUR_STYLE}</style>{body}"


def _parts(root: HtmlElement, is_html: bool) -> Iterator[str]:
    numbers = {node: number for number, node in enumerate(numbered(root))}
    walk = etree.iterwalk(root, ("start", "end", "comment", "pi"))
    for event, node in walk:
        is_shown = node in numbers and not (is_html and _is_dropped(node))
        name = "div" if not is_html else str(node.tag) if node.tag in _KEPT_TAGS else "span"
        if event != "start":
            if is_shown and name not in ("br", "hr", "img"):
                yield f"</{name}>"
            yield escape(node.tail or "")
        elif is_shown:
            yield f'<{name} data-n="{numbers[node]}"{_attributes(name, node)}>'
            yield escape(node.text or "")
        else:
            walk.skip_subtree()


def _is_dropped(node: HtmlElement) -> bool:
    if node.tag == "noscript" and not node.text_content().strip():  # the twin of a lazy image
        return bool(node.xpath("../img"))
    return node.tag in _DROPPED_TAGS


def _attributes(tag: str, node: HtmlElement) -> str:
    kept = {name: value for name, value in node.items() if name in _KEPT_ATTRIBUTES}
    if "style" in kept:
        kept["style"] = _CSS_ADDRESS.sub("", _IMPORTANT.sub("", kept["style"]))
    if tag == "details":  # a click picks, so it could not open them
        kept["open"] = ""
    if node.tag == "dialog":
        kept["role"] = "dialog"
    if tag == "a" and "href" in node.attrib:
        kept["href"] = "#"
        if not node.text_content().strip() and node.find(".//img") is None:
            kept["data-icon"] = ""  # icons are not loaded, and the link must stay clickable
    if tag == "img":
        kept["src"] = _BLANK_IMAGE
    return "".join(f' {name}="{escape(value)}"' for name, value in kept.items())
