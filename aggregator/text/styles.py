"""What CSS does to the legibility of text."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from aggregator.text.memo import Memo

_HIDING = re.compile(
    r"(?<![\w-])(?:display:none|visibility:hidden"
    r"|^(?!.*(?:trans|animation|will-change)).*?(?<![\w-])opacity:0(?![.\d])"
    r"|^(?!.*clip).*?(?<![\w-])color:transparent|(?:text-indent|left|top):-\d{3})"
    r"|(?<![\w-])(?:height|width):[01](?:px)?(?:;|$)(?=.*overflow:hidden)"
)
_FONT_SIZE = re.compile(
    r"(?<![\w-])font-size:(?:(0[a-z%]*(?![.\d\w])|1px)|(?!inherit|[\d.]+(?:em|%)))"
)
_COLOURS = re.compile(
    r"(?<![\w-])(color|background(?:-color)?):(?!inherit|initial|unset|transparent|revert)([^;]+)"
)
_SHOWING = re.compile(r"display\s*:\s*(?!none)\w|visibility\s*:\s*visible")
_SUBJECT = re.compile(r"(?<![^\s>+~,])[^\s>+~,]+(?=\s*(?:,|$))")
_SIMPLE_SELECTOR = re.compile(r"[.#][\w-]+")
_LONGEST_STYLE = 300
_LONGEST_SELECTORS = 2000


class Look(Enum):
    PLAIN = auto()
    SIZED = auto()  # in a font size of its own
    TINY = auto()
    HIDDEN = auto()


def _look(style: str) -> Look:
    style = "".join(style[:_LONGEST_STYLE].lower().split())
    colours = dict(_COLOURS.findall(style))
    ink = colours.pop("color", None)
    if ink in colours.values() or _HIDING.search(style):
        return Look.HIDDEN
    if size := _FONT_SIZE.search(style):
        return Look.TINY if size[1] else Look.SIZED
    return Look.PLAIN


looks = Memo(_look, 2048)
"""By the declarations of a `style` attribute."""


def hidden_selectors(stylesheet: str) -> set[str]:
    """The `.class` and `#id` selectors that a style sheet hides, and never shows again."""
    hidden: set[str] = set()
    shown: set[str] = set()
    for selectors, style, is_nested in _rules(stylesheet):
        if _SHOWING.search(style):  # as the open one of some tabs is
            shown.update(_SIMPLE_SELECTOR.findall(" ".join(_SUBJECT.findall(selectors))))
        # In a style sheet, no opacity is more often the start of a fade-in.
        if not is_nested and "opacity" not in style:
            names = (name.strip() for name in selectors.split(","))
            simple = list(filter(_SIMPLE_SELECTOR.fullmatch, names))
            if simple and _look(style) is Look.HIDDEN:
                hidden.update(simple)
                shown.difference_update(simple)
    return hidden - shown


def _rules(stylesheet: str) -> Iterator[tuple[str, str, bool]]:
    """The selectors and declarations of each, and whether it is inside `@media` or the like."""
    depth = 0
    for rule in stylesheet.split("}"):
        depth += rule.count("{")
        before, _, style = rule.rpartition("{")
        if before:
            yield before.rpartition("{")[2][-_LONGEST_SELECTORS:], style, depth > 1
        depth = max(depth - 1, 0)
