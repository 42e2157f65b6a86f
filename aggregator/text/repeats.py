"""Finding the lists on a page: items that one template has made, whatever their markup."""

import re
from collections.abc import Iterable
from itertools import pairwise
from statistics import median_high
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

from aggregator.text.memo import Memo

# Only a class says what these are for. That of a row or a card varies, as in "odd" and "pinned".
_PLAIN_BOXES = frozenset(("div", "span", "p", "td"))
_NAME = re.compile(r"\s*(?:(?:odd|even|first|last|active|current)\s+)*([^\s\d]{0,60})")
_NO_ROLE = frozenset(("odd", "even", "first", "last", "active", "current"))
_LONGEST_CLASS = 200


class Node(Protocol):
    """What is asked of an element. It is in Lexbor's terms, so that a crawl wraps nothing."""

    @property
    def tag(self) -> str | None: ...
    @property
    def parent(self) -> Self | None: ...
    @property
    def mem_id(self) -> int: ...
    @property
    def attrs(self) -> Any:
        """Its `sget(name)` gives an attribute, or an empty string."""


N = TypeVar("N", bound=Node)


class Item(NamedTuple, Generic[N]):
    mark: N
    """The element by which it was found."""
    box: N
    """The row or the card. It holds no other item's mark."""


def find_lists(marks: Iterable[N]) -> list[list[Item[N]]]:
    """Group elements by the part that they play, such as the title of a card.

    `marks` are in the page's order, and so are the lists and their items. A mark that is like no
    other is a list of one, and is its own box.
    """
    paths = _Paths()
    alike: dict[tuple[int, str, str], list[N]] = {}
    for mark in marks:
        if (parent := mark.parent) is not None:
            around = _role(parent) if parent.tag in _PLAIN_BOXES else ""
            shape = paths.number(parent), around, f"{mark.tag}.{_role(mark)}"
            alike.setdefault(shape, []).append(mark)
    return [_boxed(group) for group in alike.values()]


class _Paths:
    """Numbers the paths of tags from the root, looking at each element once."""

    def __init__(self) -> None:
        self._of_element: dict[int, int] = {}
        self._of_step: dict[tuple[int, str | None], int] = {}

    def number(self, element: Node) -> int:
        unseen = []
        node: Node | None = element
        while node is not None and node.mem_id not in self._of_element:
            unseen.append(node)
            node = node.parent
        path = 0 if node is None else self._of_element[node.mem_id]
        for node in reversed(unseen):
            path = self._of_step.setdefault((path, node.tag), len(self._of_step) + 1)
            self._of_element[node.mem_id] = path
        return path


def _first_name(classes: str) -> str:
    name = _NAME.match(classes[:_LONGEST_CLASS])[1]  # type: ignore[index]
    return "" if name in _NO_ROLE else name


_first_names = Memo(_first_name, 4096)


def _role(element: Node) -> str:
    return _first_names[element.attrs.sget("class")]


def _boxed(marks: list[N]) -> list[Item[N]]:
    """A box reaches up to where it would meet a neighbour, but no higher than most of them do."""
    if len(marks) == 1:
        return [Item(marks[0], marks[0])]
    apart = [_levels_apart(one, other) for one, other in pairwise(marks)]
    usual = median_high(apart)
    items = []
    for mark, (before, after) in zip(marks, pairwise([usual, *apart, usual]), strict=True):
        box = mark
        for _ in range(min(before, after, usual)):
            box = box.parent or box
        items.append(Item(mark, box))
    return items


def _levels_apart(one: Node, other: Node) -> int:
    """How many ancestors each of two equally deep elements has that the other has not."""
    levels = 0
    left, right = one.parent, other.parent
    while left is not None and right is not None and left.mem_id != right.mem_id:
        left, right = left.parent, right.parent
        levels += 1
    return levels
