"""What CSS does to the legibility of text."""

import re
from collections.abc import Iterator
from enum import IntEnum, auto
from functools import cached_property
from typing import NamedTuple

from aggregator.text.memo import Memo

_FOLDING = re.compile(
    r"(?<![\w-])(?:display:none|visibility:(?:hidden|collapse))"
    r"|^(?=.*overflow(?:-y)?:hidden).*?(?<![\w-])max-height:0[a-z]*(?:;|$)"
)
# A lesser shift only makes boxes overlap, unless it is from the edge.
_OFF_SCREEN = re.compile(
    r"(?<![\w-])(?:(?:(?:margin-)?(?:left|top|right)|bottom):-(?:\d{4}|9\d\d|\d{2,3}r?em)"
    r"|left:\d{4,}(?<!:[12]\d{3})(?!\d))"
    r"|^(?=.*position:(?:absolute|fixed)).*?(?<![\w-])(?:left|top):-\d{3}"
    r"|translate[xy]?\(-\d{4}"
)
_HIDING = re.compile(
    r"^(?!.*(?:trans|animation|will-change)).*?(?<![\w-])opacity:(?:0(?![.\d])|0?\.0(?![2-9]))"
    # In a box with a background or a width, a picture stands in for the text.
    r"|^(?!.*(?:background|width:\d\d)).*?text-indent:-\d{3}"
    r"|transform:scale\(0\)|clip:rect\((?:[01](?:px)?,?){4}\)|clip-path:inset\((?:50|100)%\)"
    # Padding gives a box of no height its shape.
    r"|^(?=.*overflow(?:-[xy])?:hidden)(?!.*padding(?:-top|-bottom)?:[^;]*%)"
    r".*?(?<![\w-])(?:height|width):[0-5](?:px)?(?:;|$)"
)
_CLEAR_INK = re.compile(r"^(?!.*clip).*?(?<![\w-])color:(?:transparent|rgba\([\d,]+,0\))")
_TINY = re.compile(r"(?<![\w-])font-size:(?:0[a-z%]*(?![.\d\w])|[12]p[xt])")
_COLOURS = re.compile(
    r"(?<![\w-])(color|background)(?:-color|-image)?:"
    r"(?!inherit|initial|unset|transparent|revert)([^;]+)"
)
_SAME_COLOURS = {"white": "#fff", "#ffffff": "#fff", "black": "#000", "#000000": "#000"}
_HINT_OF_HIDING = re.compile(r"(?i:none|hidden|collapse|background|color|font-size)|[-(]\d|\d{4}")
_SHOWING = re.compile(r"display\s*:\s*(?!none)\w|visibility\s*:\s*visible")
_MOVING = re.compile(r"(?<![\w-])(?:(?:margin-)?(?:left|right|top)|transform|position)\s*:")
_SUBJECT = re.compile(r"(?<![^\s>+~,])[^\s>+~,]++(?=\s*+(?:,|$))")
_NAME = re.compile(r"[.#](?:[\w-]|\\.)+")
_TAG = re.compile(r"[a-z\d*]*")
_SELECTOR = re.compile(r"(?:([a-z\d]*+[.#][\w-]++)[\s>]++)?([a-z\d]*+[.#][\w-]++|(?<=[\s>])a)")
_COMMENT = re.compile(r"/\*.*?(?:\*/|$)|<!--|-->", re.DOTALL)
_LONGEST_STYLE = 1000
_LONGEST_SELECTORS = 2000


class Look(IntEnum):
    """Each hides more than the one before."""

    PLAIN = auto()
    COLOURLESS = auto()  # in the colour of its background
    TINY = auto()
    FOLDED = auto()  # as menus and tabs are, while closed
    HIDDEN = auto()


CURES = {
    Look.COLOURLESS: re.compile(r"(?<![\w-])color\s*:\s*+(?!inherit|transparent)"),
    Look.TINY: re.compile(r"(?<![\w-])font(?:-size)?\s*:\s*+(?!inherit|0(?!\.)|[\d.]+(?:em|%))"),
}
"""The declarations by which an element is legible inside one that has such a look."""


def _squeezed(style: str) -> str:
    style = _COMMENT.sub("", style[:_LONGEST_STYLE].lower())
    return "".join(style.split()).replace("!important", "")


class Colours(NamedTuple):
    ink: str | None
    background: str | None


def _colours(style: str) -> Colours:
    found = {key: _SAME_COLOURS.get(name, name) for key, name in _COLOURS.findall(_squeezed(style))}
    return Colours(found.get("color"), found.get("background"))


def _look(style: str) -> Look:
    ink, background = colours[style]
    style = _squeezed(style)
    if _OFF_SCREEN.search(style) or _HIDING.search(style):
        return Look.HIDDEN
    if _FOLDING.search(style):
        return Look.FOLDED
    if _TINY.search(style):
        return Look.TINY
    if (ink and ink == background) or _CLEAR_INK.search(style):
        return Look.COLOURLESS
    return Look.PLAIN


colours = Memo(_colours, 2048)
looks = Memo(_look, 2048)
"""By the declarations of a `style` attribute."""


def shows(style: str) -> bool:
    """Whether some declarations undo a folding."""
    return bool(_SHOWING.search(style))


class Stylesheet:
    """What a page's own rules hide, and never show again."""

    def __init__(self, css: str) -> None:
        self._rules = list(_rules(_COMMENT.sub("", css)))
        self.hidden: dict[str, dict[str, Look]] = {}
        """By subject (`.class`, `tag#id`, `a`), then by the ancestor that it must have, or ""."""
        self.shown: set[str] = set()
        """The `.class` and `#id` names that some rule shows, if only on some screens."""
        for selectors, style, is_nested in self._rules:
            if shows(style) or (is_nested and _MOVING.search(style)):
                subjects = _SUBJECT.findall(selectors)
                names = _NAME.findall(selectors if "a" in subjects else " ".join(subjects))
                self.shown.update(name.replace("\\", "") for name in names)
            if not is_nested and _HINT_OF_HIDING.search(style):
                self._read_rule(selectors, style)
        for subject, looks_within in list(self.hidden.items()):
            for ancestor in list(looks_within):
                if _deciding_name(ancestor, subject) in self.shown:
                    del looks_within[ancestor]
            if not looks_within:
                del self.hidden[subject]

    def _read_rule(self, selectors: str, style: str) -> None:
        # In a style sheet, no opacity is more often the start of a fade-in.
        if "opacity" in style and not _OFF_SCREEN.search(_squeezed(style)):
            return
        for selector in selectors.split(","):
            if (found := _SELECTOR.fullmatch(selector.strip())) and looks[style] is not Look.PLAIN:
                ancestor, subject = found.groups("")
                self.hidden.setdefault(subject, {})[ancestor] = looks[style]
                if not ancestor or subject == "a":  # or it overrides only some of what was shown
                    self.shown.discard(_deciding_name(ancestor, subject))

    @cached_property
    def cured_tags(self) -> dict[Look, set[str]]:
        """The tags that some rule gives a size, or a colour, of their own."""
        return {
            look: {
                _TAG.match(subject)[0]  # type: ignore[index]
                for selectors, style, _ in self._rules
                if cure.search(style)
                for subject in _SUBJECT.findall(selectors)
            }
            for look, cure in CURES.items()
        }

    @cached_property
    def background(self) -> str | None:
        """That of the page's body."""
        rules = (
            style for selectors, style, _ in self._rules if "body" in _SUBJECT.findall(selectors)
        )
        return colours[";".join(rules)].background


def _deciding_name(ancestor: str, subject: str) -> str:
    return str(_NAME.findall(f"{ancestor} {subject}")[-1])


def _rules(stylesheet: str) -> Iterator[tuple[str, str, bool]]:
    """The selectors and declarations of each, and whether it is inside `@media` or the like."""
    depth = 0
    for rule in stylesheet.split("}"):
        depth += rule.count("{")
        before, _, style = rule.rpartition("{")
        if before:
            yield before.rpartition("{")[2][-_LONGEST_SELECTORS:], style, depth > 1
        depth = max(depth - 1, 0)
