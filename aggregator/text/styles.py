"""What CSS does to the legibility of text."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from aggregator.text.memo import Memo

_FOLDING = re.compile(
    r"(?<![\w-])(?:display:none|visibility:(?:hidden|collapse))"
    r"|^(?=.*overflow(?:-y)?:hidden).*?(?<![\w-])max-height:0[a-z]*(?:;|$)"
)
_HIDING = re.compile(
    r"^(?!.*(?:trans|animation|will-change)).*?(?<![\w-])opacity:(?:0(?![.\d])|0?\.0(?![2-9]))"
    r"|^(?!.*clip).*?(?<![\w-])color:(?:transparent|rgba\([\d,]+,0\))"
    # Off the screen. A lesser shift only makes boxes overlap, unless it is from the edge.
    r"|(?<![\w-])(?:(?:margin-)?(?:left|top|right):-(?:\d{4}|9\d\d|\d{2,3}r?em)"
    r"|text-indent:-\d{3}|left:\d{4,}(?<!:[12]\d{3})(?!\d))"
    r"|^(?=.*position:(?:absolute|fixed)).*?(?<![\w-])(?:left|top):-\d{3}"
    r"|translate[xy]?\(-\d{4}|transform:scale\(0\)|clip:rect\((?:[01](?:px)?,?){4}\)"
    # Padding gives a box of no height its shape.
    r"|^(?=.*overflow(?:-[xy])?:hidden)(?!.*padding(?:-top|-bottom)?:[^;]*%)"
    r".*?(?<![\w-])(?:height|width):[0-2](?:px)?(?:;|$)"
)
_FONT_SIZE = re.compile(
    r"(?<![\w-])font-size:(?:(0[a-z%]*(?![.\d\w])|[12]p[xt])|(?!inherit|[\d.]+(?:em|%)))"
)
_COLOURS = re.compile(
    r"(?<![\w-])(color|background(?:-color)?):(?!inherit|initial|unset|transparent|revert)([^;]+)"
)
_HINT_OF_HIDING = re.compile(r"(?i:none|hidden|collapse|background|color|font-size)|[-(]\d|\d{4}")
_SHOWING = re.compile(r"display\s*:\s*(?!none)\w|visibility\s*:\s*visible")
_SUBJECT = re.compile(r"(?<![^\s>+~,])[^\s>+~,]++(?=\s*+(?:,|$))")
_NAME = re.compile(r"[.#][\w-]+")
_SIMPLE_SELECTOR = re.compile(r"([a-z]*+)([.#][\w-]++)([\s>]++a)?")
_COMMENT = re.compile(r"/\*.*?(?:\*/|$)|<!--|-->", re.DOTALL)
_HIDING_SCRIPT = re.compile(
    r"""document\.getElementById\(([\w"'+-]+)\)\.style\.display=([none"'+]+);?"""
    r"""|(?:\$|jQuery)\(["']#([\w-]+)["']\)\.hide\(\);?"""
)
_LONGEST_SCRIPT = 200
_LONGEST_STYLE = 1000
_LONGEST_SELECTORS = 2000


class Look(Enum):
    PLAIN = auto()
    SIZED = auto()  # in a font size of its own
    TINY = auto()
    FOLDED = auto()  # as menus and tabs are, while closed
    HIDDEN = auto()


def _look(style: str) -> Look:
    style = "".join(style[:_LONGEST_STYLE].lower().split()).replace("!important", "")
    colours = dict(_COLOURS.findall(style))
    ink = colours.pop("color", None)
    if ink in colours.values() or _HIDING.search(style):
        return Look.HIDDEN
    if _FOLDING.search(style):
        return Look.FOLDED
    if size := _FONT_SIZE.search(style):
        return Look.TINY if size[1] else Look.SIZED
    return Look.PLAIN


looks = Memo(_look, 2048)
"""By the declarations of a `style` attribute."""


def shows(style: str) -> bool:
    """Whether some declarations undo a folding."""
    return bool(_SHOWING.search(style))


def hidden_selectors(stylesheet: str) -> dict[str, Look]:
    """The selectors that a style sheet hides, and never shows again.

    They have the forms `.class`, `tag.class` and `.class a`, or the same with `#id`.
    """
    hidden: dict[tuple[str, str, bool], Look] = {}
    shown: set[str] = set()
    for selectors, style, is_nested in _rules(_COMMENT.sub("", stylesheet)):
        if shows(style):  # as the open one of some tabs is
            subjects = _SUBJECT.findall(selectors)
            shown.update(_NAME.findall(selectors if "a" in subjects else " ".join(subjects)))
        # In a style sheet, no opacity is more often the start of a fade-in.
        if is_nested or "opacity" in style or not _HINT_OF_HIDING.search(style):
            continue
        for selector in selectors.split(","):
            if simple := _SIMPLE_SELECTOR.fullmatch(selector.strip()):
                tag, name, of_links = simple.groups()
                look = looks[style]
                if look in (Look.FOLDED, Look.HIDDEN) or (of_links and look is Look.TINY):
                    hidden[tag, name, bool(of_links)] = look
                    shown.discard(name)
    return {
        f"{name} a" if of_links else tag + name: look
        for (tag, name, of_links), look in hidden.items()
        if name not in shown
    }


def hidden_by_script(script: str) -> str | None:
    """The `#id` that a script hides, if that is all it does."""
    if len(script) > _LONGEST_SCRIPT:
        return None
    found = _HIDING_SCRIPT.fullmatch("".join(script.split()))
    return found and "#" + re.sub("[\"'+]", "", found[1] or found[3])


def _rules(stylesheet: str) -> Iterator[tuple[str, str, bool]]:
    """The selectors and declarations of each, and whether it is inside `@media` or the like."""
    depth = 0
    for rule in stylesheet.split("}"):
        depth += rule.count("{")
        before, _, style = rule.rpartition("{")
        if before:
            yield before.rpartition("{")[2][-_LONGEST_SELECTORS:], style, depth > 1
        depth = max(depth - 1, 0)
