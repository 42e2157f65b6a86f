"""What the sites of a list have, and so what it is worth narrowing by."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypedDict

from aggregator.text.subject_list import Subject


class CountedSubject(TypedDict):
    key: str
    english: str
    chinese: str
    sites: int


@dataclass(slots=True)
class Facets:
    """How many sites there are, and how many have each subject and each language."""

    sites: int = 0
    subjects: Counter[str] = field(default_factory=Counter)
    languages: Counter[str] = field(default_factory=Counter)

    def add(self, subjects: Iterable[str], language: str, sites: int = 1) -> None:
        self.sites += sites
        self.subjects.update(dict.fromkeys(subjects, sites))
        self.languages[language] += sites

    def of_subjects(self, names: Mapping[str, Subject]) -> list[CountedSubject]:
        """Those that have sites, in the order of `names`."""
        return [
            CountedSubject(key=key, english=name.english, chinese=name.chinese, sites=sites)
            for key, name in names.items()
            if (sites := self.subjects[key])
        ]

    def as_data(self) -> dict[str, dict[str, int]]:
        """The commonest first."""
        return {"subjects": _ranked(self.subjects), "languages": _ranked(self.languages)}


def _ranked(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))
