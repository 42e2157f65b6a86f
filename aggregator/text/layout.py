"""Whether a reader sees an element, by the page's own styles and scripts."""

import re
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from selectolax.lexbor import LexborNode

from aggregator.text import scripts, styles
from aggregator.text.document import Folded, Zone
from aggregator.text.styles import Look
from aggregator.text.tree import lineage
from aggregator.text.zones import ZONE_TAGS, Attributes, zone_of

# Looked up for every element, and an enum's members are slow to reach.
_BODY, _CODE = Zone.BODY, Zone.CODE

_MENU_NAME = re.compile(r"nav|menu|drop|drawer|sidebar|aside|canvas|mobile", re.IGNORECASE)
_TAB_NAME = re.compile(
    r"tab(?!le)|pane|accordion|collaps|fold|friend|flink|blogroll", re.IGNORECASE
)
_ENTRANCE_NAME = re.compile(r"\b(?:wow|aos)\b|animat|reveal|fade-?in", re.IGNORECASE)
_STREAMED_ID = re.compile(r"S:[\da-f]+")  # React moves these into place as they arrive
# An anchor, a selector, an argument, or an attribute that points at an element.
_REFERRING = re.compile(r"""(?:["'=][#.]|[(,] ?["']|(?:controls|for|data-[\w-]+)=["']?)$""")
_REFERRING_CHARS = 40
_MENTIONS_ASKED = 20
_MOST_SEARCHES = 50
_LONGEST_NAMES = 300
_SIZED_BY_ATTRIBUTES = frozenset(("marquee", "iframe"))
_SPECK = re.compile(r"\s*\d(?:px)?\s*")
_TOO_FAST = re.compile(r"\s*[1-9]\d\d")
_NOT_HANDLES = frozenset(("style", "hidden", "align"))  # by which no script would find a tab
_PLAIN_ATTRIBUTES = _NOT_HANDLES | {"id", "class"}
_LINK_ATTRIBUTES = frozenset(("href", "target", "rel"))
_PLAIN_BOXES = frozenset(("body", "div", "p", "span", "center", "font"))
_ELEMENTS_ASKED = 5
_ANCESTORS_ASKED = 20


@dataclass(frozen=True, slots=True)
class Illegible:
    """Text too small or faint to read, in what would be `zone`. Layouts do this to close gaps."""

    zone: Zone
    look: Look

    def __bool__(self) -> Literal[False]:
        return False


Place = Zone | Illegible | Folded | None
"""False where no reader sees the text."""


class Layout:
    def __init__(self, markup: str, css: str) -> None:
        self._markup = markup
        self._sheet = styles.Stylesheet(css)
        self._hidden_names = {re.split("[.#]", subject)[-1] for subject in self._sheet.hidden}
        self._hides_links = "a" in self._sheet.hidden
        self._searches_left = _MOST_SEARCHES
        self._revealed: set[str] = set()
        self._folded: dict[Folded, LexborNode] = {}

    def read_script(self, node: LexborNode, script: str) -> None:
        if not (outline := scripts.outline(script)):
            return
        self._revealed.update(scripts.shown_names(outline))
        for name in scripts.hidden_names(outline):
            # A script closes tabs by their class.
            self._sheet.hidden[name] = {"": Look.HIDDEN if name[0] == "#" else Look.FOLDED}
            self._hidden_names.add(name[1:])
        style = scripts.written_style(outline)
        if styles.looks[style] >= Look.FOLDED:  # it holds all up to the script that closes it
            sibling = node.next
            while sibling is not None and sibling.tag != "script":
                if sibling.is_element_node:
                    sibling.attrs["style"] = style
                sibling = sibling.next

    def place_of(self, node: LexborNode, tag: str, attrs: Attributes, outer: Place) -> Place:
        names = self._hidden_names
        is_named = names and (
            attrs.get("id") in names
            or ("class" in attrs and not names.isdisjoint(attrs["class"].split()))
            or (self._hides_links and tag == "a")
        )
        if type(outer) is Zone and not (
            is_named or "style" in attrs or "hidden" in attrs or tag in _SIZED_BY_ATTRIBUTES
        ):
            may_change = outer is _BODY or (tag in ZONE_TAGS and outer is not _CODE)
            return zone_of(tag, attrs, outer) if may_change else outer
        if outer is None:
            return None
        look = self._own_look(node, tag, attrs)
        if is_named:
            look = max(look, self._look_by_rules(node, tag, attrs))
        if look >= Look.FOLDED and not self._is_revealed(attrs):
            if look is Look.HIDDEN or tag == "a":  # menus are hidden in every way there is
                return Folded() if _is_within(_MENU_NAME, node) else None
            self._folded[part := Folded()] = node
            return part
        is_illegible = look in styles.CURES
        if isinstance(outer, Folded):
            return None if is_illegible and tag == "a" else outer
        if outer is _CODE:
            return outer
        zone = zone_of(tag, attrs, outer.zone if isinstance(outer, Illegible) else outer)
        if is_illegible:
            return Illegible(zone, look)
        if isinstance(outer, Illegible) and not self._is_cured(node, attrs, outer.look):
            return Illegible(zone, outer.look)
        return zone

    def examine(self, part: Folded) -> None:
        """Find what could open a folded part. Only those with links are worth the time."""
        if node := self._folded.get(part):
            attrs = _attributes(node)
            is_named_a_tab = _is_within(_TAB_NAME, node)
            part.has_handle = is_named_a_tab or not _NOT_HANDLES.issuperset(attrs)
            part.is_tab = (
                is_named_a_tab
                or not _PLAIN_ATTRIBUTES.issuperset(attrs)
                or _has_a_twin(node)
                or any(self._is_referred_to(name[1:]) for name in _names(attrs))
            )

    def _is_referred_to(self, name: str) -> bool:
        """Where that would take long to tell, it is taken to be."""
        if self._searches_left <= 0:
            return True
        self._searches_left -= 1
        at = -1
        for _ in range(_MENTIONS_ASKED):
            if (at := self._markup.find(name, at + 1)) < 0:
                return False
            if _REFERRING.search(self._markup, max(at - _REFERRING_CHARS, 0), at):
                break
        return True

    def _own_look(self, node: LexborNode, tag: str, attrs: Attributes) -> Look:
        if tag in _SIZED_BY_ATTRIBUTES and _is_a_speck(attrs):
            return Look.HIDDEN
        style = attrs.get("style", "")
        look = styles.looks[style]
        if "hidden" in attrs:
            return max(look, Look.FOLDED)
        ink = tag == "a" and styles.colours[style].ink
        if ink and ink == self._background_of(node):
            return max(look, Look.COLOURLESS)
        return look

    def _background_of(self, link: LexborNode) -> str | None:
        """None where a style sheet that we have not read may have a say."""
        for node in islice(lineage(link), _ELEMENTS_ASKED):
            attrs = _attributes(node)
            if background := styles.colours[attrs.get("style", "")].background:
                return background
            if node.tag == "body":
                return self._sheet.background
            if _names(attrs) or (node is not link and node.tag not in _PLAIN_BOXES):
                break
        return None

    def _look_by_rules(self, node: LexborNode, tag: str, attrs: Attributes) -> Look:
        names, look = _names(attrs), Look.PLAIN
        for subject in (tag, *_selectors(node)):
            within = self._sheet.hidden.get(subject, {})
            look = max(look, within.get("", look))
            if within and (len(within) > 1 or "" not in within):
                for ancestor in islice(lineage(node), 1, _ANCESTORS_ASKED):
                    look = max([look, *(within.get(name, look) for name in _selectors(ancestor))])
        is_shown = styles.shows(attrs.get("style", "")) or not self._sheet.shown.isdisjoint(names)
        is_an_icon = look is Look.TINY and tag == "a" and bool(names)
        return Look.PLAIN if is_an_icon or (look is Look.FOLDED and is_shown) else look

    def _is_revealed(self, attrs: Attributes) -> bool:
        """Whether it is hidden only until a script brings it in."""
        if not self._revealed.isdisjoint(_names(attrs)):
            return True
        if "hidden" in attrs:
            return bool(_STREAMED_ID.fullmatch(attrs.get("id", "")))
        style = attrs.get("style", "")
        is_faded = ("visibility" in style or "opacity" in style) and "display" not in style
        return is_faded and bool(_ENTRANCE_NAME.search(" ".join([*attrs, *_names(attrs)])))

    def _is_cured(self, node: LexborNode, attrs: Attributes, look: Look) -> bool:
        """Whether it, or a bare element around it, has a size or a colour of its own."""
        # A class may give it one, in a style sheet that we have not read. Lists mostly get one.
        if "class" in attrs or styles.CURES[look].search(attrs.get("style", "").lower()):
            return True
        cured = self._sheet.cured_tags[look]
        for element in islice(lineage(node), _ELEMENTS_ASKED):
            if element is not node and element.attributes:
                break
            if element.tag == "li" or element.tag in cured or "*" in cured:
                return True
        return False


def is_blank_link(node: LexborNode, attrs: Attributes) -> bool:
    """Whether a link has no content, and nothing by which a style could draw it."""
    if node.first_child is not None or node.tag != "a" or not _LINK_ATTRIBUTES.issuperset(attrs):
        return False
    if node.prev is None and node.next is None:  # it may be stretched over a card
        return False
    box = node.parent
    return box is not None and (
        box.tag == "body" or (box.tag in _PLAIN_BOXES and not box.attributes)
    )


def _is_within(name: re.Pattern[str], element: LexborNode) -> bool:
    """Whether it or a near ancestor has such a name. Those of the body speak of the whole page."""
    for node in islice(lineage(element), _ELEMENTS_ASKED):
        if node.tag == "body":
            break
        names = (node.attrs.sget(key)[:_LONGEST_NAMES] for key in ("class", "id", "role"))
        if name.search(f"{node.tag} {' '.join(names)}"):
            return True
    return False


def _has_a_twin(node: LexborNode) -> bool:
    """Whether an element beside it has the same name but for a number, as tabs do."""
    stems = {name.rstrip("0123456789") for name in _selectors(node)}
    for side in ("prev", "next"):
        sibling = node
        for _ in range(_ELEMENTS_ASKED):
            if (sibling := getattr(sibling, side)) is None:
                break
            names = _selectors(sibling) if sibling.tag == node.tag else ()
            if any(name.rstrip("0123456789") in stems for name in names):
                return True
    return False


def _attributes(node: LexborNode) -> Attributes:
    return {name: value or "" for name, value in node.attributes.items()}


def _names(attrs: Attributes) -> list[str]:
    """Each `.class`, and the `#id`."""
    names = [f".{name}" for name in attrs.get("class", "")[:_LONGEST_NAMES].split()]
    return [*names, f"#{attrs['id']}"] if attrs.get("id") else names


def _selectors(node: LexborNode) -> list[str]:
    """Its names, with and without its tag."""
    names = _names(_attributes(node))
    return names + [f"{node.tag}{name}" for name in names]


def _is_a_speck(attrs: Attributes) -> bool:
    """Whether a marquee or a frame is too small, or too fast, to be seen."""
    is_small = any(_SPECK.fullmatch(attrs.get(side, "")) for side in ("width", "height"))
    return is_small or bool(_TOO_FAST.match(attrs.get("scrollamount", "")))
