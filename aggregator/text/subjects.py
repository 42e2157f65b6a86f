"""The few broad subjects that a reader can browse."""

from typing import NamedTuple

from aggregator.text.keywords import Ranked
from aggregator.text.words import Tokens


class Subject(NamedTuple):
    key: str
    """What a site's `subjects` hold."""
    english: str
    chinese: str


class Subjects:
    def of(self, title: str, tokens: Tokens, ranked: list[Ranked]) -> list[str]:
        """Up to three, the main one first."""
        return []
