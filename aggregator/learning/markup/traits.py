"""What an element can be known by, and how likely that is to last."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from lxml.html import HtmlElement

_NAME = re.compile(r"[^\W\d][\w-]*")
_GENERATED = re.compile(
    r"^(?:css|sc|jsx|svelte|astro|emotion)-|\d{3}|\d[a-zA-Z]+\d|^_|[A-Z]{2}[a-z]+[A-Z]"
    r"|__(?=[\w-]{5,6}$)(?:.*\d|.+[A-Z])|^[a-z]{1,2}[A-Z][a-z]?[A-Z]"
)
_STATE = re.compile(
    r"(?:is-|has-)?(?:odd|even|first|last|active|current|selected|left|right|sticky|pinned)"
    r"|lazy(?:-?load(?:ed|ing)?)?|loaded"
    r"|(?:tag|category)-(?!(?:name|link|list|item|title)s?$).*"
)
_LOOKS = re.compile(
    r".*\d.*|[mp][trblxy]?-.*|(?:col|text|bg|font|border|flex|grid|items|justify|d|w|h)(?:-.*)?"
    r"|row|clearfix|block|relative|animated|wow|fade.*|rounded.*|shadow.*"
)
_MEANINGFUL_ATTRIBUTES = ("itemprop", "data-testid", "data-test", "data-field", "rel", "role")
_PLAIN_TAGS = frozenset("div span p a li ul ol td b i".split())
_BOXES = frozenset("div section ul ol span p table".split())
_EMPHASIS = frozenset("b i em strong mark br sup sub del ins s".split())
POSITION_COST = 6.0


class Choice(NamedTuple):
    cost: float
    """Lower for what is more readable, and more likely to survive a change of the page."""
    css: str


def is_stable(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and not (_GENERATED.search(name) or _STATE.fullmatch(name))


def classes(node: HtmlElement) -> tuple[str, ...]:
    return _stable_classes(node.get("class", ""))


@lru_cache(maxsize=4096)
def _stable_classes(attribute: str) -> tuple[str, ...]:
    return tuple(filter(is_stable, dict.fromkeys(attribute.split())))


def tag(node: HtmlElement) -> str:
    """As a selector can name it, which rules out the likes of `o:p`."""
    return str(node.tag) if _NAME.fullmatch(str(node.tag)) else "*"


def are_alike(one: HtmlElement, other: HtmlElement) -> bool:
    if one.tag != other.tag:
        return False
    ours, theirs = classes(one), classes(other)
    if ours and theirs:
        return not set(ours).isdisjoint(theirs)
    if one.tag not in _BOXES:
        return True
    return ours == theirs and _stable_id(one) == _stable_id(other)


def are_built_alike(one: HtmlElement, other: HtmlElement) -> bool:
    """Whatever their own classes, as in a striped list."""
    if one.tag != other.tag or (parts := _parts(one)) != _parts(other):
        return False
    return len(parts) > 1 or one.tag in ("li", "tr")


def _parts(node: HtmlElement) -> set[tuple[str, tuple[str, ...]]]:
    """What its first two levels are made of, but for emphasis within a text."""
    inner = (one for child in node.iterchildren("*") for one in child.iterchildren("*"))
    parts = [*node.iterchildren("*"), *(one for one in inner if one.tag not in _EMPHASIS)]
    return {(tag(part), classes(part)[:1]) for part in parts}


def _stable_id(node: HtmlElement) -> str:
    name = node.get("id", "")
    return name if is_stable(name) and not re.search(r"\d", name) else ""


def choices(node: HtmlElement) -> list[Choice]:
    """Selectors that look at the element alone, best first."""
    return sorted(_choices(node))


def _choices(node: HtmlElement) -> Iterator[Choice]:
    name = tag(node)
    yield Choice(2.5 if name in _PLAIN_TAGS else 1.6, name)
    if own := _stable_id(node):
        yield Choice(1.1, f"#{own}")
    for attribute in _MEANINGFUL_ATTRIBUTES:
        if is_stable(value := node.get(attribute, "")):
            cost = 2.6 if attribute in ("rel", "role") else 0.9
            yield Choice(cost, f"{name}[{attribute}={value}]")
    costs = {
        one: (3.0 if _LOOKS.fullmatch(one) else 1.0) + index / 20
        for index, one in enumerate(classes(node)[:6])
    }
    for one, cost in costs.items():
        yield Choice(cost, f"{name}.{one}")
    for one, other in combinations(list(costs)[:3], 2):
        yield Choice(costs[one] + costs[other] + 1, f"{name}.{one}.{other}")


def position(node: HtmlElement) -> int:
    return 1 + len(list(node.itersiblings(str(node.tag), preceding=True)))


def by_position(node: HtmlElement) -> Choice:
    name = tag(node)
    return Choice(POSITION_COST, name if name == "*" else f"{name}:nth-of-type({position(node)})")
