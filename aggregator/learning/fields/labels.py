"""A detail page's values by their labels, so that a missing line does not shift the rest."""

import re
from collections.abc import Iterator
from typing import Any

from lxml.html import HtmlElement

from aggregator.learning.markup.elements import HEADINGS, lineage, text_of
from aggregator.learning.markup.traits import tag
from aggregator.seeker.element import Element
from aggregator.seeker.selectors import Selection
from aggregator.seeker.visible import visible_text

_NAME = r"[^\W\d][^\d:：,，。|\n\t]{0,24}?"
_LABEL = re.compile(rf"({_NAME})\s*[:：]")
_LEADING_LABEL = re.compile(rf"({_NAME})\s*(?:：|:(?!//))\s*(?=\S)")
_LABEL_CLASS = re.compile(r"(?<![a-z])(?:label|key|term|lbl)(?![a-z])", re.IGNORECASE)
_USUAL_LABEL = re.compile(
    r".{0,4}(?:者|来源|时间|日期|分类|标签|价格?|编辑|地址|电话)"
    r"|(?:author|by|source|date|published|updated|category|tags?|price|address|phone)",
    re.IGNORECASE,
)
_NEXT_NODE = "following-sibling::node()[self::* or self::text()[normalize-space()]][1]"
_LONGEST_LABEL = 40
_LEVELS = 4


def labelled_text(node: HtmlElement, part: str = "") -> dict[str, str] | None:
    """The field for a text that holds its own label, as in "作者：x", or for a label's value.

    `part` is the value, where the element holds several.
    """
    text = text_of(node)
    if _LABEL.fullmatch(text) or (node.tag in ("dt", "th") and _is_label(node)):
        xpath = f"{_by_text(node)}/{_NEXT_NODE}"
        if any(Selection(xpath).apply(Element(lineage(node)[0]))):
            return {"xpath": xpath}
    for holder in lineage(node)[:-3:-1]:
        whole = text_of(holder)
        for name, value in _labelled_lines(holder, whole):
            is_meant = value == (part or text) or (
                holder is node and not part and "\n" not in whole
            )
            if is_meant and (field := _cut_after(name, holder)):
                return field
    return None


def _labelled_lines(holder: HtmlElement, text: str) -> Iterator[tuple[str, str]]:
    """A title may have a colon too, so there must be another sign of a label."""
    if holder.tag in HEADINGS or holder.tag == "title":
        return
    lines = [found for line in text.split("\n") if (found := _LEADING_LABEL.match(line))]
    beside = [*holder.itersiblings(tag(holder)), *holder.itersiblings(tag(holder), preceding=True)]
    has_company = len(lines) > 1 or any(_LEADING_LABEL.match(_normalized(one)) for one in beside)
    for found in lines:
        is_set_apart = any(
            _normalized(child).rstrip(":： ") == found[1] for child in holder.iter("*")
        )
        if has_company or is_set_apart or _USUAL_LABEL.fullmatch(found[1]):
            yield found[1], found.string[found.end() :].strip()


def _cut_after(name: str, holder: HtmlElement) -> dict[str, str] | None:
    if not (literal := _literal(name)) or name not in _normalized(holder):
        return None
    test = "starts-with" if _normalized(holder).startswith(name) else "contains"
    holds = f"{test}(normalize-space(), {literal})"
    if holder.xpath(f"ancestor::{tag(holder)}[{holds}]"):
        holds += f" and not(.//{tag(holder)}[{holds}])"
    pattern = rf"(?m)^{re.escape(name)}\s*[:：][^\S\n]*(.*)"
    xpath = f"//{tag(holder)}[{holds}]"
    found = Selection(xpath).apply(Element(lineage(holder)[0]))
    first = next((one for one in found if re.search(pattern, visible_text(one))), None)
    return {"xpath": xpath, "regex": pattern} if first == Element(holder) else None


def label_selector(node: HtmlElement, *, every: bool = False) -> str | None:
    """An XPath to the element from the label before it. With `every`, to its like as well."""
    path = lineage(node)
    for depth in range(len(path) - 1, max(len(path) - 1 - _LEVELS, 1), -1):
        for selector in _from_label(path[depth], path[depth + 1 :], every=every):
            found: list[Any] = Selection(selector).apply(Element(path[0]))
            if Element(node) in (found if every else found[:1]):
                return selector
    return None


def _from_label(value: HtmlElement, below: list[HtmlElement], *, every: bool) -> Iterator[str]:
    before = value.xpath("preceding-sibling::node()[self::* or self::text()[normalize-space()]][1]")
    label = before[0] if before else None
    if every and not below:  # several values in a row, up to the next label
        others = (one for one in value.itersiblings("*", preceding=True) if one.tag != value.tag)
        if (first := next(others, None)) is not None and _is_label(first):
            nearest = f"preceding-sibling::{tag(first)}[1][{_has_text(first)}]"
            yield f"//{tag(value)}[{nearest}]"
    if isinstance(label, HtmlElement) and _is_label(label):
        start = f"{_by_text(label)}/following-sibling::*[1]"
    elif isinstance(label, str) and _LABEL.fullmatch(label.strip()):
        if not (literal := _literal(label.strip(" \t\r\n"))):
            return
        after = tag(value) if every else "node()[1]"
        start = f"//text()[normalize-space()={literal}]/following-sibling::{after}"
    else:
        return
    if not below:
        yield start
        return
    yield f"{start}//{tag(below[-1])}"
    alike = list(value.iterdescendants(tag(below[-1])))
    yield f"{start}/descendant::{tag(below[-1])}[{alike.index(below[-1]) + 1}]"


def _is_label(node: HtmlElement) -> bool:
    text = _normalized(node)
    if not (0 < len(text) <= _LONGEST_LABEL and _literal(text)):
        return False
    if node.tag in ("dt", "th", "label") or _LABEL_CLASS.search(node.get("class", "")):
        return True
    return text.endswith((":", "：")) or (re.fullmatch(_NAME, text) is not None and _is_key(node))


def _is_key(node: HtmlElement) -> bool:
    """Whether it opens one of several lines that each hold a name and a value."""
    line = node.getparent()
    if line is None or (block := line.getparent()) is None:
        return False
    cells = list(line.iterchildren("*"))
    if len(cells) != 2 and not (node.tag == "td" and len(cells) == 4):
        return False
    lines = [one for one in block.iterchildren(tag(line)) if len(one) == len(line)]
    alike = [
        one for one in lines if one[0].tag == node.tag and re.fullmatch(_NAME, _normalized(one[0]))
    ]
    is_plain = node.tag != "a" and node.find(".//a") is None
    return is_plain and cells.index(node) % 2 == 0 and len(alike) > 1


def _by_text(label: HtmlElement) -> str:
    return f"//{tag(label)}[{_has_text(label)}]"


def _has_text(label: HtmlElement) -> str:
    return f"normalize-space()={_literal(_normalized(label)) or 'false()'}"


def _normalized(node: HtmlElement) -> str:
    return str(node.xpath("normalize-space()"))


def _literal(text: str) -> str | None:
    """XPath has no escapes."""
    quote = next((mark for mark in "'\"" if mark not in text), None)
    return f"{quote}{text}{quote}" if quote and not re.search(r"[\x00-\x1f]", text) else None
