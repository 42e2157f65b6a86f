"""The few broad subjects that a reader can browse, and which of them a site is about.

Each telling word is a vote for its subject. No post, no word and no part of a page has more than a
set number of votes, so a subject wins by coming up again and again.
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, count, groupby
from typing import NamedTuple

from aggregator.lists import packaged_list
from aggregator.text.document import HEAD_ZONES, Zone
from aggregator.text.keywords import Ranked
from aggregator.text.lexicon import topic_key
from aggregator.text.phrases import PhraseFinder
from aggregator.text.subject_list import Subject, SubjectList, packaged_subjects
from aggregator.text.words import Tokens


class _Say(NamedTuple):
    """How much say a zone has."""

    place: str
    weight: float
    """Of one strong word."""
    most_per_line: float
    most: float


_SAY = {
    Zone.TITLE: _Say("the title", 3.0, 4, 4),
    Zone.DESCRIPTION: _Say("the description", 2.0, 4, 4),
    Zone.META_KEYWORDS: _Say("meta keywords", 0.4, 1.5, 1.5),
    Zone.POST_TITLE: _Say("post titles", 1.0, 1.2, 20),
    Zone.POST_SUMMARY: _Say("post summaries", 0.5, 1, 15),
    Zone.POST_TAG: _Say("post tags", 0.8, 0.8, 12),
    Zone.TAG_PAGE: _Say("the tag page", 0.7, 0.7, 8),
    Zone.LABEL: _Say("tag links", 0.7, 6, 6),
    Zone.HEADING: _Say("headings", 0.6, 0.8, 6),
    Zone.BODY: _Say("the text", 0.4, 6, 6),
}
_OF_POSTS = (Zone.POST_TITLE, Zone.POST_SUMMARY)
_WEAK = 0.3
_MOST_SUBJECTS = 3
_LEAST_SCORE = 1.0
_LEAST_FOR_ANOTHER = 2.0
_SHARE_FOR_ANOTHER = 0.35  # of the main subject's score
_ENOUGH_WEAK_WORDS = 4
_MANY_POSTS = 5
_MOST_TOKENS = 3000  # of a zone
_LONGEST_REMARK = 150  # in tokens
_WORDS_SHOWN = 4
_ROUGH_TOKEN = re.compile(r"[A-Za-z0-9+#]+|\S")


@dataclass(slots=True)
class Evidence:
    """What speaks for one subject."""

    subject: Subject
    score: float = 0.0
    words: dict[tuple[str, Zone], float] = field(default_factory=dict)
    """What each word adds to the score in each zone."""
    has_strong_word: bool = False
    posts: set[tuple[Zone, int]] = field(default_factory=set)
    """The titles and summaries that have a word."""
    doubt: str = ""
    """Why the site is not filed under it, if it is not."""

    def reasons(self) -> list[tuple[float, str]]:
        """What each zone adds to the score, and with which words. The largest come first."""
        by_zone: dict[Zone, dict[str, float]] = defaultdict(dict)
        for (word, zone), score in sorted(self.words.items(), key=lambda item: -item[1]):
            by_zone[zone][word] = score
        reasons = []
        for zone, scores in by_zone.items():
            words = [f"{word} {score:.2f}" for word, score in scores.items()]
            more = f" and {len(rest)} more" if (rest := words[_WORDS_SHOWN:]) else ""
            why = f"in {_SAY[zone].place}: {', '.join(words[:_WORDS_SHOWN])}{more}"
            reasons.append((sum(scores.values()), why))
        return sorted(reasons, reverse=True)


class _Vote(NamedTuple):
    subject: Subject
    word: str
    strength: float


class Subjects:
    def __init__(self, own: SubjectList | None = None) -> None:
        self._own = own

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._own,)

    def __iter__(self) -> Iterator[Subject]:
        return iter(self._own or packaged_subjects())

    def of(self, title: str, tokens: Tokens, ranked: list[Ranked]) -> list[str]:
        """Up to three, the main one first."""
        return [found.subject.key for found in self.weigh(title, tokens) if not found.doubt]

    def weigh(self, title: str, tokens: Tokens) -> list[Evidence]:
        """Every subject that has a word in the text, the likeliest first."""
        zones = {Zone.TITLE: _ROUGH_TOKEN.findall(title), **tokens.by_zone}
        evidence: dict[Subject, Evidence] = {}
        for zone in _SAY:
            if run := zones.get(zone):
                self._count_votes(zone, run[:_MOST_TOKENS], evidence)
        ranking = sorted(evidence.values(), key=lambda found: -found.score)
        has_many_posts = zones.get(Zone.POST_TITLE, []).count("\n") + 1 >= _MANY_POSTS
        chosen: list[Evidence] = []
        for found in ranking:
            found.doubt = _doubt(found, chosen, has_many_posts)
            if not found.doubt:
                chosen.append(found)
        return ranking

    def _count_votes(self, zone: Zone, run: list[str], evidence: dict[Subject, Evidence]) -> None:
        _, weight, most_per_line, most = _SAY[zone]
        repeats: dict[str, int] = defaultdict(int)
        cast: list[tuple[_Vote, int, float]] = []
        for line, keys in self._lines(zone, run):
            votes = []
            for key in keys:
                repeats[key] += 1
                worth = weight / repeats[key] ** 0.5
                votes += [(vote, worth * vote.strength) for vote in self._votes.get(key, ())]
            share = _share(most_per_line, sum([worth for _, worth in votes]))
            cast += [(vote, line, worth * share) for vote, worth in votes]
        share = _share(most, sum([worth for _, _, worth in cast]))
        for (subject, word, strength), line, worth in cast:
            found = evidence.get(subject) or evidence.setdefault(subject, Evidence(subject))
            found.score += worth * share
            found.words[word, zone] = found.words.get((word, zone), 0) + worth * share
            found.has_strong_word |= strength > _WEAK
            if zone in _OF_POSTS:
                found.posts.add((zone, line))

    def _lines(self, zone: Zone, run: list[str]) -> Iterator[tuple[int, dict[str, None]]]:
        """The number and the listed words of each line, but for remarks on the blog's software."""
        edges = [0, *compress(count(), map("\n".__eq__, run)), len(run)]
        for line, found in groupby(self._finder.find(run), lambda hit: bisect(edges, hit[0])):
            keys = dict.fromkeys([key for _, key in found])
            is_remark = zone not in HEAD_ZONES and edges[line] - edges[line - 1] <= _LONGEST_REMARK
            if not is_remark or self._software.isdisjoint(keys):
                yield line, keys

    @cached_property
    def _votes(self) -> dict[str, list[_Vote]]:
        votes: dict[str, dict[Subject, _Vote]] = defaultdict(dict)
        for subject, words in (self._own or packaged_subjects()).items():
            for listed, strength in ((words.weak, _WEAK), (words.strong, 1.0)):
                for word in listed:
                    votes[topic_key(word)][subject] = _Vote(subject, word, strength)
        return {key: list(by_subject.values()) for key, by_subject in votes.items()}

    @cached_property
    def _software(self) -> set[str]:
        """Unless a keeper's subject is about it."""
        return set(map(topic_key, _phrases("blog_software.txt"))) - self._votes.keys()

    @cached_property
    def _finder(self) -> PhraseFinder:
        telling = [votes[0].word for votes in self._votes.values()]
        return PhraseFinder(
            [*telling, *_phrases("blog_software.txt"), *_phrases("idle_phrases.txt")]
        )


def _phrases(name: str) -> list[str]:
    return [phrase.replace("_", " ") for phrase in packaged_list(name)]


def _share(most: float, total: float) -> float:
    """What to scale votes by, so that they add up to no more than `most`."""
    return most / total if total > most else 1.0


def _doubt(found: Evidence, chosen: list[Evidence], has_many_posts: bool) -> str:
    if found.score < _LEAST_SCORE:
        return "too little"
    if not found.has_strong_word and len({word for word, _ in found.words}) < _ENOUGH_WEAK_WORDS:
        return "only weak words"
    if has_many_posts and not _goes_beyond_one_post(found):
        return "one post at most"
    if chosen and found.score < max(_LEAST_FOR_ANOTHER, _SHARE_FOR_ANOTHER * chosen[0].score):
        return f"little beside {chosen[0].subject.key}"
    return f"{_MOST_SUBJECTS} come before it" if len(chosen) == _MOST_SUBJECTS else ""


def _goes_beyond_one_post(found: Evidence) -> bool:
    zones = [zone for zone, _ in found.posts]
    return len(zones) > len(set(zones)) or any(zone in HEAD_ZONES for _, zone in found.words)
