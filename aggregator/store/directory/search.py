"""Search. The index finds candidates, and they are ranked by where the words stand.

Ranking every match of a common word would take too long, so the candidates are bounded: the
best sites filed under the word, then those with it in their head, then in their text.
No bound depends on the page asked for, or pages would repeat some sites and miss others.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from aggregator.store.db.database import Database, Row, marks
from aggregator.store.db.driver import Scope
from aggregator.store.directory import listings
from aggregator.store.directory.search_index import catch_up
from aggregator.strings import one_line
from aggregator.text.document import prose
from aggregator.text.lexicon import topic_key
from aggregator.text.search_terms import Needle, fold, snippet

MOST_RESULTS = 1000
_MOST_WORDS = 12
_LONGEST_QUERY = 200
_HEAD_CANDIDATES = 1500
_FILED_CANDIDATES = 300
_TEXT_CANDIDATES = (160, 640, 2560)  # more are asked for only when those run out
_TEXTS_RANKED_TOGETHER = 40
_COLUMNS = "searchable.site, starred, topics, title, about"

_IS_A_TOPIC, _IN_A_TOPIC, _IN_THE_TITLE, _IN_THE_DESCRIPTION, _STARRED = 10.0, 5.0, 6.0, 3.0, 2.0

Scored = tuple[int, float]


class Hit(NamedTuple):
    site: listings.Site
    score: float
    snippet: list[tuple[str, bool]]
    """Pieces of text, each with whether it matches the query."""


def search(db: Database, query: str, limit: int = 20, offset: int = 0) -> list[Hit]:
    """Sites that have every word of `query`, best first. No character has a special meaning."""
    query = one_line(query[:_LONGEST_QUERY])
    needles = [needle for word in query.split()[:_MOST_WORDS] if (needle := Needle(word))]
    if not needles:
        return []
    catch_up(db)
    wanted = min(offset + limit, MOST_RESULTS)
    scores = dict(islice(_ranked(db, needles, fold(query)), wanted))
    best = list(scores)[offset:]
    records = listings.records_of(db, best, with_hidden=False)
    return [
        Hit(records[site], round(scores[site], 2), _snippet(db, site, records[site], needles))
        for site in best
        if site in records
    ]


def _ranked(db: Database, needles: list[Needle], phrase: str) -> Iterator[Scored]:
    in_head = dict(_in_head(db, needles, phrase))
    yield from _best_first(in_head.items())
    # Text must be unpacked to be counted, so that is done a little at a time.
    in_text = _in_text(db, needles, set(in_head))
    while some := list(islice(in_text, _TEXTS_RANKED_TOGETHER)):
        yield from _best_first(some)


def _best_first(scored: Iterable[Scored]) -> list[Scored]:
    return sorted(scored, key=lambda one: (-one[1], one[0]))


def _candidates(db: Database, scope: Scope, needles: list[Needle], limit: int) -> list[Row]:
    terms = sorted({term for needle in needles for term in needle.terms})
    prefixes = sorted({start for needle in needles for start in needle.prefixes})
    where, value = db.driver.matching(scope, terms, prefixes)
    return db.rows(f"SELECT {_COLUMNS} FROM {where} LIMIT {limit}", value)


def _in_head(db: Database, needles: list[Needle], phrase: str) -> Iterator[Scored]:
    filed: dict[int, float] = {}
    for key in {topic_key(phrase), *(topic_key(needle.text) for needle in needles)}:
        query = "SELECT site, score FROM filings WHERE topic = ? ORDER BY score DESC, site LIMIT ?"
        for site, score in db.rows(query, key, _FILED_CANDIDATES):
            filed[site] = filed.get(site, 0.0) + math.log1p(score) / 2
    rows = db.rows(
        f"SELECT {_COLUMNS} FROM searchable WHERE site IN ({marks(list(filed))})", *filed
    )
    rows += _candidates(db, "head", needles, _HEAD_CANDIDATES)
    for row in {row[0]: row for row in rows}.values():
        weights = [_weight(needle, row) for needle in needles]
        if all(weights):
            whole_topic = _IS_A_TOPIC * (len(needles) > 1 and f"\n{phrase}\n" in row[2])
            yield row[0], sum(weights) + whole_topic + _STARRED * row[1] + filed.get(row[0], 0.0)


def _in_text(db: Database, needles: list[Needle], seen: set[int]) -> Iterator[Scored]:
    for limit in _TEXT_CANDIDATES:
        rows = _candidates(db, "whole", needles, limit)
        for row in (row for row in rows if row[0] not in seen):
            seen.add(row[0])
            text = fold(listings.text_of(db, row[0]))
            weights = [_weight(needle, row) or _weight_in_text(needle, text) for needle in needles]
            if all(weights):
                # Below every site that has all the words in its head.
                capped = sum(min(weight, _IN_THE_DESCRIPTION - 0.1) for weight in weights)
                yield row[0], capped + row[1] / 20
        if len(rows) < limit:
            return


def _weight(needle: Needle, row: Row) -> float:
    _, _, topics, title, about = row
    find = needle.pattern.search
    as_topic = _IS_A_TOPIC if f"\n{needle.text}\n" in topics else _IN_A_TOPIC * bool(find(topics))
    return as_topic + _IN_THE_TITLE * bool(find(title)) + _IN_THE_DESCRIPTION * bool(find(about))


def _weight_in_text(needle: Needle, text: str) -> float:
    return math.log1p(len(needle.pattern.findall(text))) / 2


def _snippet(
    db: Database, site: int, record: listings.Site, needles: list[Needle]
) -> list[tuple[str, bool]]:
    def texts() -> Iterator[str]:
        yield from (record["note"], record["description"])
        yield prose(text := listings.text_of(db, site))
        yield text

    pieces = (snippet(text, needles) for text in texts())
    with_a_match = (some for some in pieces if any(matches for _, matches in some))
    return next(with_a_match, None) or snippet(record["description"], needles)
