"""The few broad subjects that a reader can browse, and which of them a site is about.

Each telling word is a vote for its subject. No post, no word and no part of a page has more than a
set number of votes, so a subject wins by coming up again and again.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from math import sqrt
from typing import NamedTuple

from aggregator import limits
from aggregator.lists import packaged_list
from aggregator.text.document import HEAD_ZONES, Content, Zone
from aggregator.text.lexicon import topic_key
from aggregator.text.phrase_finder import PhraseFinder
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
_WEAK = 0.3
_MOST_SUBJECTS = 3
_LEAST_SCORE = 1.0
_LEAST_FOR_ANOTHER = 2.0
_SHARE_FOR_ANOTHER = 0.35  # of the main subject's score
_ENOUGH_WEAK_WORDS = 4
_MANY_POSTS = 5
_LONGEST_REMARK = 150  # in tokens
_WORDS_SHOWN = 4
_ROUGH_TOKEN = re.compile(r"[A-Za-z0-9+#]+|[^ ]")  # the finder joins Chinese up again


@dataclass(slots=True)
class Evidence:
    """What speaks for one subject."""

    subject: Subject
    score: float = 0.0
    words: dict[tuple[str, Zone], float] = field(default_factory=dict)
    """What each word adds to the score in each zone."""
    has_strong_word: bool = False
    is_in_two_posts: bool = False
    """Whether the votes show so much. If not, it may still be."""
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

    def of(self, title: str, content: Content, tokens: Tokens) -> list[str]:
        """Up to three, the main one first."""
        evidence = self.weigh(title, content, tokens)
        return [found.subject.key for found in evidence if not found.doubt]

    def weigh(self, title: str, content: Content, tokens: Tokens) -> list[Evidence]:
        """Every subject that has a word in the text, the likeliest first."""
        zones = {Zone.TITLE: _ROUGH_TOKEN.findall(title), **tokens.by_zone}
        evidence: dict[Subject, Evidence] = {}
        for zone in _SAY:
            if run := zones.get(zone):
                self._count_votes(zone, run[: limits.SUBJECT_WORDS], evidence)
        ranking = sorted(evidence.values(), key=lambda found: -found.score)
        chosen: list[Evidence] = []
        for found in ranking:
            found.doubt = _doubt(found, chosen)
            if not found.doubt and self._rests_on_one_post(found, content):
                found.doubt = "one post at most"
            if not found.doubt:
                chosen.append(found)
        return ranking

    def _rests_on_one_post(self, found: Evidence, content: Content) -> bool:
        """Whether, of many posts, no two have its words, nor does the site say it of itself."""
        if found.is_in_two_posts or any(zone in HEAD_ZONES for _, zone in found.words):
            return False
        in_titles = [score for (_, zone), score in found.words.items() if zone is Zone.POST_TITLE]
        if round(sum(in_titles), 6) > _SAY[Zone.POST_TITLE].most_per_line:  # the quick way
            return False
        if len(posts := _posts(content)) < _MANY_POSTS:
            return False
        words = {topic_key(word) for word, _ in found.words}

        def has_a_word(post: str) -> bool:
            lines = self._lines(Zone.POST_TITLE, _ROUGH_TOKEN.findall(post))
            return any(not words.isdisjoint(keys) for keys in lines)

        return len(list(islice(filter(has_a_word, posts), 2))) < 2

    def _count_votes(self, zone: Zone, run: list[str], evidence: dict[Subject, Evidence]) -> None:
        _, weight, most_per_line, most = _SAY[zone]
        votes, strengths = self._votes, self._strengths
        repeats: dict[str, int] = {}
        worths: dict[str, float] = {}
        total = 0.0
        for keys in self._lines(zone, run):
            in_line = 0.0
            for key in keys:
                times = repeats[key] = repeats.get(key, 0) + 1
                in_line += weight * strengths[key] / sqrt(times)
            share = _share(most_per_line, in_line)
            total += in_line * share
            for key in keys:
                worths[key] = worths.get(key, 0.0) + weight * share / sqrt(repeats[key])
        share = _share(most, total)
        has_a_line_a_post = zone in (Zone.POST_TITLE, Zone.POST_SUMMARY)
        for key, worth in worths.items():
            for subject, word, strength in votes[key]:
                found = evidence.get(subject) or evidence.setdefault(subject, Evidence(subject))
                score = found.words[word, zone] = worth * share * strength
                found.score += score
                if strength > _WEAK:
                    found.has_strong_word = True
                if has_a_line_a_post and repeats[key] > 1:
                    found.is_in_two_posts = True

    def _lines(self, zone: Zone, run: list[str]) -> list[list[str]]:
        """The telling words of each line, but for remarks on the blog's software."""
        is_telling, software = self._votes.__contains__, self._software
        longest_remark = 0 if zone in HEAD_ZONES else _LONGEST_REMARK
        return [
            list(filter(is_telling, keys))
            for length, keys in self._finder.by_line(run)
            if length > longest_remark or software.isdisjoint(keys)
        ]

    @cached_property
    def _strengths(self) -> dict[str, float]:
        """Of each word, for all its subjects together."""
        return {key: sum(vote.strength for vote in votes) for key, votes in self._votes.items()}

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


def _doubt(found: Evidence, chosen: list[Evidence]) -> str:
    if found.score < _LEAST_SCORE:
        return "too little"
    if not found.has_strong_word and len({word for word, _ in found.words}) < _ENOUGH_WEAK_WORDS:
        return "only weak words"
    if chosen and found.score < max(_LEAST_FOR_ANOTHER, _SHARE_FOR_ANOTHER * chosen[0].score):
        return f"little beside {chosen[0].subject.key}"
    return f"{_MOST_SUBJECTS} come before it" if len(chosen) == _MOST_SUBJECTS else ""


def _posts(content: Content) -> list[str]:
    """Each one's title, summary and tags. Tokens don't tell which post they are from."""
    posts: list[str] = []
    for zone, text in () if isinstance(content, str) else content:
        if zone is Zone.POST_TITLE:
            posts.append(text)
        elif posts and zone in (Zone.POST_SUMMARY, Zone.POST_TAG):
            posts[-1] += f"\n{text}"
    return posts
