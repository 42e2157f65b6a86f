"""Searching sites. The indexes say what matches, and that is ranked by where the words stand.

Ranking every match of a common word would take too long, so those to rank are bounded: the
best sites filed under the word, then those with it in their head, then in their text.
No bound depends on the page asked for, or pages would repeat some sites and miss others.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from aggregator import limits
from aggregator.models.narrowing import Narrowing
from aggregator.models.site import Site
from aggregator.store.db.database import Database
from aggregator.store.directory import listings, posts
from aggregator.store.directory.matches import Matches
from aggregator.store.directory.search_index import Head
from aggregator.store.directory.searching import Found, prepare
from aggregator.text.document import Passage, prose, visible_text
from aggregator.text.search_query import (
    Needle,
    Query,
    labels_of,
    occurrences,
    occurs,
    weighed,
)
from aggregator.text.search_terms import Snippet, label, snippet
from aggregator.text.topic_names import topic_of

_HEAD_CANDIDATES = 1500
_FILED_CANDIDATES = 300
_TEXTS_RANKED_TOGETHER = 40

_IS_A_TOPIC, _IN_A_TOPIC, _IN_THE_TITLE, _IN_THE_DESCRIPTION = 10.0, 5.0, 6.0, 3.0
_STARRED, _STARRED_IN_TEXT = 2.0, 0.05

Scored = tuple[int, float]


class Hit(NamedTuple):
    site: Site
    score: float
    snippet: Snippet


class _Tier(NamedTuple):
    needles: list[Needle]
    by_head: list[int]
    sites: list[int]
    """All that match, or else more than can be shown."""


def search(db: Database, query: str, limit: int = 20, offset: int = 0) -> list[Hit]:
    """The hits of a search that is not narrowed."""
    return find_sites(db, query, Narrowing(), limit, offset).hits


def find_sites(
    db: Database, text: str, narrowing: Narrowing, limit: int = 20, offset: int = 0
) -> Found[Hit]:
    """Sites that have every word of `text`, best first. No character has a special meaning."""
    matches, query = prepare(db, text, narrowing)
    if not query.needles:
        return Found([], 0, True)
    tiers = list(_tiers(matches, query))
    wanted = min(offset + limit, limits.SEARCH_RESULTS)
    scores = dict(islice(_ranked(matches, query, tiers), wanted))
    best = list(scores)[offset:]
    records = listings.records_of(db, best, with_hidden=False)
    snippets = _snippets(db, records, query)
    hits = [Hit(records[s], round(scores[s], 2), snippets[s]) for s in best if s in records]
    return Found.among(hits, len(tiers[-1].sites))


def _tiers(matches: Matches, query: Query) -> Iterator[_Tier]:
    """Nothing is looked for once more have been found than can be shown."""
    for needles in query.tiers:
        sites = by_head = matches.sites("head", needles, _HEAD_CANDIDATES)
        if len(sites) <= limits.SEARCH_RESULTS:
            sites = matches.sites("whole", needles, limits.SEARCH_RESULTS + 1)
        yield _Tier(needles, by_head, sites)
        if len(sites) > limits.SEARCH_RESULTS:
            return


def _ranked(matches: Matches, query: Query, tiers: list[_Tier]) -> Iterator[Scored]:
    seen: set[int] = set()
    for needles, by_head, sites in tiers:
        if not sites:
            continue
        in_head = dict(_in_head(matches, query, needles, by_head))
        yield from _best_first(one for one in in_head.items() if one[0] not in seen)
        seen.update(in_head)
        # Text must be unpacked to be counted, so that is done a little at a time.
        rest = iter([site for site in sites if site not in seen])
        while some := list(islice(rest, _TEXTS_RANKED_TOGETHER)):
            yield from _best_first(_in_text(matches, query, some))
        seen.update(sites)


def _best_first(scored: Iterable[Scored]) -> list[Scored]:
    return sorted(scored, key=lambda one: (-one[1], one[0]))


def _in_head(
    matches: Matches, query: Query, needles: list[Needle], sites: list[int]
) -> Iterator[Scored]:
    if not sites:
        return
    filed: dict[int, float] = {}
    for topic in sorted(set(map(topic_of, ["".join(query.pieces), *query.pieces]))):
        for site, score in matches.filed(topic, _FILED_CANDIDATES):
            filed[site] = filed.get(site, 0.0) + math.log1p(score) / 2
    whole_query = (label(query.pieces),)
    heads = matches.heads(list({*filed, *sites}))
    for head, *weights in zip(heads, *(_weights(one, heads) for one in needles), strict=True):
        if all(weights):
            score = sum(weights[: len(query.needles)]) + filed.get(head.site, 0.0)
            if len(query.needles) > 1 and occurs(whole_query, head.topics):
                score += _IS_A_TOPIC
            yield head.site, score + (_STARRED if head.starred else 0)


def _in_text(matches: Matches, query: Query, sites: list[int]) -> Iterator[Scored]:
    rows = matches.whole_rows(sites)
    heads = matches.heads(sites)
    by_needle = (_weights(needle, heads) for needle in query.needles)
    for head, *in_head in zip(heads, *by_needle, strict=True):
        weights = [
            weight or math.log1p(occurrences(needle, rows[head.site])) / 2
            for needle, weight in zip(query.needles, in_head, strict=True)
        ]
        # Below every site that has all the words in its head.
        capped = sum(min(weight, _IN_THE_DESCRIPTION - 0.1) for weight in weights)
        yield head.site, capped + (_STARRED_IN_TEXT if head.starred else 0)


def _weights(needle: Needle, heads: list[Head]) -> list[float]:
    topics = [head.topics for head in heads]
    as_topic = map(
        max, weighed(labels_of(needle), topics, _IS_A_TOPIC), weighed(needle, topics, _IN_A_TOPIC)
    )
    in_title = weighed(needle, [head.title for head in heads], _IN_THE_TITLE)
    in_about = weighed(needle, [head.about for head in heads], _IN_THE_DESCRIPTION)
    return list(map(sum, zip(as_topic, in_title, in_about, strict=True)))


def _snippets(db: Database, records: dict[int, Site], query: Query) -> dict[int, Snippet]:
    """Of each description, unless only another of the site's texts has a match."""
    phrases = query.phrases
    found = {site: snippet(record["description"], phrases) for site, record in records.items()}
    lacking = [site for site in found if not _has_a_match(found[site])]
    for site, passages in listings.passages_of(db, lacking).items():
        others = (snippet(text, phrases) for text in _texts(db, site, passages))
        found[site] = next(filter(_has_a_match, others), found[site])
    return found


def _texts(db: Database, site: int, passages: list[Passage]) -> Iterator[str]:
    yield prose(passages)
    yield from (post["title"] for post in posts.of_site(db, site))
    yield visible_text(passages)


def _has_a_match(pieces: Snippet) -> bool:
    return any(matches for _, matches in pieces)
