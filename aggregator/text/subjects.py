"""The few broad subjects that a reader can browse."""

from aggregator.text.keywords import Ranked
from aggregator.text.subject_list import Subject as Subject
from aggregator.text.words import Tokens


class Subjects:
    def of(self, title: str, tokens: Tokens, ranked: list[Ranked]) -> list[str]:
        """Up to three, the main one first."""
        return []
