"""HTML to the tree that a browser would build, at a bounded cost.

HTML5 tree building is quadratic in the attributes of a tag, in nesting, and in formatting elements
left open, and Lexbor has no limits and can't be interrupted. So it is only given what it can bear.
"""

import re
import time
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from aggregator import limits

FORMATTING = "a b big code em font i nobr s small strike strong tt u".split()
DEFUSED = "x-"
"""Put before the name of a formatting element, which makes it an ordinary one."""

_MOST_COPIES = 500_000  # of elements and attributes
_BYTES_PER_COPY = 150
_TAGS_PER_STEP = 10_000

_CODE_BLOCK = re.compile(rb"<pre[ >][^<]*+(?:<(?!/?pre)[^<]*+)*+</pre>")
_SPAN = re.compile(rb'</?span(?: class="[\w -]*")?>')

# A browser shows what such a template holds, where Lexbor sets it aside.
_SHADOW_ROOT = re.compile(rb"<template(?=\s[^<>]{0,200}?shadowrootmode)")

_FORMATTING = rb"(?:%s)(?=[\t\n\f\r />])" % "|".join(FORMATTING).encode()
_FORMATTING_TAG = re.compile(rb"</?(?=%s)" % _FORMATTING, re.IGNORECASE)
_ATTRIBUTE = re.compile(
    rb"[^\t\n\f\r />][^\t\n\f\r />=]*+"
    rb"""(?:[\t\n\f\r ]*+=[\t\n\f\r ]*+(?:"[^"]*+"?|'[^']*+'?|[^\t\n\f\r >]*+))?+"""
)
_TAG = re.compile(rb"<([^\t\n\f\r />]*+)((?:[\t\n\f\r /]*+%s)*+)" % _ATTRIBUTE.pattern)
_FEW_ATTRIBUTES = (
    rb"""(?:>| (?:class|href)="[^"]*+">"""  # the commonest, for speed
    rb"""|(?:[\t\n\r ]++[a-zA-Z0-9:-]++(?:= ?+(?:"[^"]*+"|'[^']*+'|[^\s"'<>]++)|)){1,8}+"""
    rb"[\t\n\r ]*+/?>)"
)
_INLINE = rb"[^<]*+(?:<(?:img|br|span)%s[^<]*+|(?:</span>|<i%s</i>)[^<]*+){0,8}+" % (
    _FEW_ATTRIBUTES,
    _FEW_ATTRIBUTES,
)
# Every tag but the plainly harmless: those with few attributes, which close at once if they format.
# One in a script or a comment counts too, as we can't know where it is.
_SUSPECT_TAG = re.compile(
    rb"<(?=[a-zA-Z])(?!(?!%s|html|body)[a-z0-9]++%s|(a|i|b|em|strong|code)%s%s</\1>)"
    % (_FORMATTING, _FEW_ATTRIBUTES, _FEW_ATTRIBUTES, _INLINE)
)
_TAG_START = re.compile(rb"<")


def build_tree(markup: str) -> LexborHTMLParser:
    data = _CODE_BLOCK.sub(_unhighlighted, markup.encode("utf-8", "replace"))
    data = _SHADOW_ROOT.sub(b"<shadow-root", data)
    tags = data.count(b"<")
    data = _bearable(data, tags)
    if tags <= _TAGS_PER_STEP:
        return _parse(data)
    # Each step can add only so much time, so a long page is tried in growing parts.
    deadline = time.thread_time() + limits.TREE_SECONDS
    for tag in islice(_TAG_START.finditer(data), _TAGS_PER_STEP, None, _TAGS_PER_STEP):
        began = time.thread_time()
        tree = _parse(data[: tag.start()])
        took = time.thread_time() - began
        if began + took + 4 * took > deadline:  # the next part may take four times as long
            return tree
        del tree
    return _parse(data)


def lineage(node: LexborNode | None) -> Iterator[LexborNode]:
    """An element and its ancestors."""
    while node is not None and node.is_element_node:
        yield node
        node = node.parent


def _parse(data: bytes) -> LexborHTMLParser:
    return LexborHTMLParser(data, options=LexborDocumentOptions.WO_EVENTS, scripting=True)


def _unhighlighted(block: re.Match[bytes]) -> bytes:
    """Syntax colours can be half of all the elements on a programmer's blog."""
    return _SPAN.sub(b"", block[0])


def _bearable(data: bytes, tags: int) -> bytes:
    """Cut the page at its limits, and keep its formatting elements from multiplying."""
    most_tags = 2 * limits.ELEMENTS  # a start and an end
    if tags > most_tags:
        data = data[: next(islice(_TAG_START.finditer(data), most_tags, None)).start()]
        tags = most_tags
    bytes_left = 2 * len(data) + 2**20  # suspects may overlap
    comparisons = root_attributes = left_open = 0
    for suspect in _SUSPECT_TAG.finditer(data):
        start = suspect.start()
        tag = _TAG.match(data, start)
        assert tag
        size = tag.end() - start
        attributes = _ATTRIBUTE.subn(b"", tag[2])[1]
        if _FORMATTING_TAG.match(data, start):
            left_open += 1 + attributes + size // _BYTES_PER_COPY
        elif tag[1].lower() in (b"html", b"body"):  # a second one adds to the first
            root_attributes += attributes
        comparisons += attributes**2
        bytes_left -= size
        if bytes_left < 0 or comparisons + root_attributes**2 > limits.ATTRIBUTES**2:
            data = data[:start]
            break
    if left_open * tags > _MOST_COPIES:  # each may be opened again after every tag
        return _FORMATTING_TAG.sub(lambda tag: tag[0] + DEFUSED.encode(), data)
    return data
