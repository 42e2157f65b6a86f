"""Search. The index finds candidates, and they are ranked by where the words stand.

Ranking every match of a common word would take too long, so the candidates are bounded: the
best sites filed under the word, then those with it in their head, then in their text.
No bound depends on the page asked for, or pages would repeat some sites and miss others.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from aggregator.models.narrowing import Narrowing
from aggregator.models.post import Post
from aggregator.models.site import Site
from aggregator.store.db.database import Database, marks
from aggregator.store.db.driver import Scope, Unwritable
from aggregator.store.directory import listings
from aggregator.store.directory.search_index import Head, catch_up, unindexed
from aggregator.strings import one_line
from aggregator.text.document import prose, visible_text
from aggregator.text.lexicon import topic_key
from aggregator.text.search_terms import Needle, fold, snippet

MOST_RESULTS = 1000
_MOST_WORDS = 12
_LONGEST_QUERY = 200
_HEAD_CANDIDATES = 1500
_FILED_CANDIDATES = 300
_TEXT_CANDIDATES = (160, 640, 2560)  # more are asked for only when those run out
_TEXTS_RANKED_TOGETHER = 40

_IS_A_TOPIC, _IN_A_TOPIC, _IN_THE_TITLE, _IN_THE_DESCRIPTION = 10.0, 5.0, 6.0, 3.0
_STARRED, _STARRED_IN_TEXT = 2.0, 0.05

Scored = tuple[int, float]
Unindexed = dict[int, Head | None]


class Hit(NamedTuple):
    site: Site
    score: float
    snippet: list[tuple[str, bool]]
    """Pieces of text, each with whether it matches the query."""


class PostHit(NamedTuple):
    post: Post
    site: Site
    score: float
    snippet: list[tuple[str, bool]]
    """Of its summary."""


H = TypeVar("H", Hit, PostHit)


class Found(NamedTuple, Generic[H]):
    hits: list[H]
    """Those of the page that was asked for."""
    total: int
    is_exact: bool
    """If not, more than `total` match."""


def find_sites(
    db: Database, query: str, narrowing: Narrowing, limit: int = 20, offset: int = 0
) -> Found[Hit]:
    hits = search(db, query, MOST_RESULTS)
    return Found(hits[offset : offset + limit], len(hits), len(hits) < MOST_RESULTS)


def find_posts(
    db: Database, query: str, narrowing: Narrowing, limit: int = 20, offset: int = 0
) -> Found[PostHit]:
    return Found([], 0, True)


def search(db: Database, query: str, limit: int = 20, offset: int = 0) -> list[Hit]:
    """Sites that have every word of `query`, best first. No character has a special meaning."""
    query = one_line(query[:_LONGEST_QUERY])
    needles = [needle for word in query.split()[:_MOST_WORDS] if (needle := Needle(word))]
    if not needles:
        return []
    behind: Unindexed = {}
    try:
        catch_up(db)
    except Unwritable:
        behind = dict(unindexed(db))
    wanted = min(offset + limit, MOST_RESULTS)
    scores = dict(islice(_ranked(db, needles, fold(query), behind), wanted))
    best = list(scores)[offset:]
    records = listings.records_of(db, best, with_hidden=False)
    return [
        Hit(records[site], round(scores[site], 2), _snippet(db, site, records[site], needles))
        for site in best
        if site in records
    ]


def _ranked(
    db: Database, needles: list[Needle], phrase: str, behind: Unindexed
) -> Iterator[Scored]:
    in_head = dict(_in_head(db, needles, phrase, behind))
    yield from _best_first(in_head.items())
    # Text must be unpacked to be counted, so that is done a little at a time.
    in_text = _in_text(db, needles, set(in_head), behind)
    while some := list(islice(in_text, _TEXTS_RANKED_TOGETHER)):
        yield from _best_first(some)


def _best_first(scored: Iterable[Scored]) -> list[Scored]:
    return sorted(scored, key=lambda one: (-one[1], one[0]))


def _candidates(db: Database, scope: Scope, needles: list[Needle], limit: int) -> list[Head]:
    terms = sorted({term for needle in needles for term in needle.terms})
    prefixes = sorted({start for needle in needles for start in needle.prefixes})
    where, value = db.driver.matching(scope, terms, prefixes)
    return _heads(db, f"{where} LIMIT {limit}", value)


def _heads(db: Database, where: str, *values: object) -> list[Head]:
    rows = db.rows(f"SELECT {', '.join(Head._fields)} FROM {where}", *values)
    return list(map(Head._make, rows))


def _up_to_date(heads: list[Head], behind: Unindexed) -> list[Head]:
    """Any site that the index is behind on may match, and not by what the index has of it."""
    return [head for head in heads if head.site not in behind] + list(filter(None, behind.values()))


def _in_head(
    db: Database, needles: list[Needle], phrase: str, behind: Unindexed
) -> Iterator[Scored]:
    filed: dict[int, float] = {}
    for key in {topic_key(phrase), *(topic_key(needle.text) for needle in needles)}:
        query = "SELECT site, score FROM filings WHERE topic = ? ORDER BY score DESC, site LIMIT ?"
        for site, score in db.rows(query, key, _FILED_CANDIDATES):
            filed[site] = filed.get(site, 0.0) + math.log1p(score) / 2
    heads = _heads(db, f"searchable WHERE site IN ({marks(list(filed))})", *filed)
    heads += _candidates(db, "head", needles, _HEAD_CANDIDATES)
    for head in dict.fromkeys(_up_to_date(heads, behind)):
        weights = [_weight(needle, head) for needle in needles]
        if all(weights):
            if len(needles) > 1 and f"\n{phrase}\n" in head.topics:
                weights.append(_IS_A_TOPIC)
            if head.starred:
                weights.append(_STARRED)
            yield head.site, sum(weights) + filed.get(head.site, 0.0)


def _in_text(
    db: Database, needles: list[Needle], seen: set[int], behind: Unindexed
) -> Iterator[Scored]:
    for limit in _TEXT_CANDIDATES:
        heads = _candidates(db, "whole", needles, limit)
        for head in (head for head in _up_to_date(heads, behind) if head.site not in seen):
            seen.add(head.site)
            text = fold(visible_text(listings.passages_of(db, [head.site])[head.site]))
            weights = [_weight(needle, head) or _weight_in_text(needle, text) for needle in needles]
            if all(weights):
                # Below every site that has all the words in its head.
                capped = sum(min(weight, _IN_THE_DESCRIPTION - 0.1) for weight in weights)
                yield head.site, capped + (_STARRED_IN_TEXT if head.starred else 0)
        if len(heads) < limit:
            return


def _weight(needle: Needle, head: Head) -> float:
    find = needle.pattern.search
    as_topic = _IS_A_TOPIC if f"\n{needle.text}\n" in head.topics else _IN_A_TOPIC
    places = {as_topic: head.topics, _IN_THE_TITLE: head.title, _IN_THE_DESCRIPTION: head.about}
    return sum(weight for weight, text in places.items() if weight == _IS_A_TOPIC or find(text))


def _weight_in_text(needle: Needle, text: str) -> float:
    return math.log1p(len(needle.pattern.findall(text))) / 2


def _snippet(
    db: Database, site: int, record: Site, needles: list[Needle]
) -> list[tuple[str, bool]]:
    def texts() -> Iterator[str]:
        yield from (record["note"], record["description"])
        yield prose(passages := listings.passages_of(db, [site])[site])
        yield visible_text(passages)

    pieces = (snippet(text, needles) for text in texts())
    with_a_match = (some for some in pieces if any(matches for _, matches in some))
    return next(with_a_match, None) or snippet(record["description"], needles)
