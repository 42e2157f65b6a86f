"""The text of an element as a reader sees it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from lxml import etree

from aggregator.seeker.element import Element
from aggregator.text import styles

_BLOCKS = frozenset(
    """address article aside blockquote caption center dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol
    optgroup option p pre section summary table tbody tfoot thead tr ul""".split()
)
_UNSEEN = frozenset("datalist head iframe noscript rp script style template title".split())
_PREFORMATTED = frozenset(("pre", "textarea", "script", "style"))
_KEEPS_SPACE = re.compile(r"white-space\s*:\s*(?:pre|break-spaces)", re.IGNORECASE)
_DISPLAY = re.compile(r"(?<![\w-])display\s*:\s*(inline|block|flex|grid|list-item)", re.IGNORECASE)
_FADES_IN = re.compile(r"\b(?:wow|aos)\b|animat|reveal|fade", re.IGNORECASE)

# Marks for the layout, which no page's text holds: noncharacters, kept for such inner use.
_GAP, _CELL, _BLOCK, _BREAK, TAG = "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4"
_SPACE = re.compile(r"[ \t\n\r\f]+")
_MARKS = re.compile(f"[{_GAP}-{TAG}]+")


def visible_text(element: Element, *, mark_tags: bool = False) -> str:
    """Lines part blocks, and tabs part cells. What is hidden within it is left out.

    With `mark_tags`, `TAG` stands wherever a tag is within a line.
    """
    top = element.node
    if not len(top):
        text: str = (top.text or "").strip()
        is_plain = "  " not in text and text.isprintable()
        if is_plain or not element.is_html or _is_preformatted(top):
            return text
        return _SPACE.sub(" ", text)
    if not element.is_html:
        return (TAG if mark_tags else "").join(element.text_nodes).strip()
    return _MARKS.sub(_spacing, (TAG if mark_tags else "").join(_pieces(top))).strip()


def is_hidden(node: Any) -> bool:
    """By its tag, its attributes or the page's own style sheets."""
    if node.tag in _UNSEEN:
        return True
    if not (names := node.keys()):
        return False
    if style := node.get("style"):
        if styles.looks[style] >= styles.Look.FOLDED:
            return "display" in style or not _FADES_IN.search(" ".join([*names, *node.classes]))
        if styles.shows(style):
            return False
    return "hidden" in names or _is_hidden_by_rule(node)


def _pieces(top: Any) -> Iterator[str]:
    preformatted = [_is_preformatted(top)]
    edges: list[str] = []
    walk = etree.iterwalk(top, ("start", "end", "comment", "pi"))
    for event, node in walk:
        if event != "start":
            if event == "end":
                preformatted.pop()
                yield edges.pop()
            text = None if node is top else node.tail
        elif node is not top and is_hidden(node):
            walk.skip_subtree()
            preformatted.append(False)
            edges.append("")
            continue
        else:
            preformatted.append(preformatted[-1] or _keeps_space(node))
            edges.append(_edge(node))
            yield _BREAK if node.tag == "br" else edges[-1]
            text = node.text
        if text:
            yield text if preformatted[-1] else _SPACE.sub(_GAP, text)


def _edge(node: Any) -> str:
    """What parts an element from its neighbours."""
    if (style := node.get("style")) and (display := _DISPLAY.search(style)):
        return "" if display[1].lower() == "inline" else _BLOCK
    tag = node.tag
    return _BLOCK if tag in _BLOCKS else _CELL if tag in ("td", "th") else ""


def _spacing(found: re.Match[str]) -> str:
    marks = found[0]
    if marks == _GAP:
        return " "
    if _BLOCK in marks or _BREAK in marks:
        return "\n" * max(marks.count(_BREAK), 1)
    if _CELL in marks:
        return "\t" * max(marks.count(_CELL) // 2, 1)
    return (TAG if TAG in marks else "") + (" " if _GAP in marks else "")


def _keeps_space(node: Any) -> bool:
    return node.tag in _PREFORMATTED or bool(_KEEPS_SPACE.search(node.get("style", "")))


def _is_preformatted(node: Any) -> bool:
    return _keeps_space(node) or any(map(_keeps_space, node.iterancestors()))


def _is_hidden_by_rule(node: Any) -> bool:
    sheet = _stylesheet(node.getroottree().getroot())
    if not sheet.hidden:
        return False
    selectors = _selectors(node)
    return sheet.shown.isdisjoint(selectors) and any(
        not ancestor or any(ancestor in _selectors(outer) for outer in node.iterancestors())
        for selector in selectors
        for ancestor, look in sheet.hidden.get(selector, {}).items()
        if look >= styles.Look.FOLDED
    )


def _selectors(node: Any) -> list[str]:
    names = [f".{name}" for name in node.get("class", "").split()]
    if identifier := node.get("id"):
        names.append(f"#{identifier}")
    return names + [node.tag + name for name in names]


@lru_cache(maxsize=1)  # a page's rows are read together
def _stylesheet(root: Any) -> styles.Stylesheet:
    sheets = (
        sheet.text or ""
        for sheet in root.iter("style")
        if sheet.get("media", "all") in ("all", "screen", "")
        and sheet.getparent().tag not in ("noscript", "template")
    )
    return styles.Stylesheet("\n".join(sheets))
