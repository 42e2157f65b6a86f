"""A cache for the loops that run for every element or word."""

from collections.abc import Callable
from typing import TypeVar

V = TypeVar("V")

_LONGEST_KEY = 300


class Memo(dict[str, V]):
    """It can be read at the speed of a dict, and empties itself when full."""

    def __init__(self, compute: Callable[[str], V], size: int = 50_000) -> None:
        self._compute = compute
        self._size = size

    def __missing__(self, key: str) -> V:
        value = self._compute(key)
        if len(key) <= _LONGEST_KEY:
            if len(self) >= self._size:
                self.clear()
            self[key] = value
        return value
