"""Search. The indexes say what matches, and that is ranked by where the words stand.

Ranking every match of a common word would take too long, so those to rank are bounded: the
best sites filed under the word, then those with it in their head, then in their text.
No bound depends on the page asked for, or pages would repeat some sites and miss others.
"""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, repeat
from typing import Generic, NamedTuple, TypeVar

from aggregator import limits
from aggregator.errors import InputError
from aggregator.models.narrowing import Narrowing
from aggregator.models.post import Post
from aggregator.models.site import Site
from aggregator.store.db.database import Database, Row
from aggregator.store.directory import listings, posts, subjects, synonyms
from aggregator.store.directory.matches import Matches
from aggregator.store.directory.search_index import Head
from aggregator.strings import one_line
from aggregator.text.document import Passage, prose, visible_text
from aggregator.text.lexicon import topic_key
from aggregator.text.search_query import (
    Needle,
    Query,
    labels_of,
    names_by_label,
    occurrences,
    occurs,
    parse_query,
)
from aggregator.text.search_terms import Snippet, label, rows_of, snippet
from aggregator.text.topic_names import topic_of

_HEAD_CANDIDATES = 1500
_FILED_CANDIDATES = 300
_TEXTS_RANKED_TOGETHER = 40

_IS_A_TOPIC, _IN_A_TOPIC, _IN_THE_TITLE, _IN_THE_DESCRIPTION = 10.0, 5.0, 6.0, 3.0
_IN_A_POSTS_TITLE, _IN_A_TAG, _IN_THE_SUMMARY = 3.0, 2.0, 1.0
_STARRED, _STARRED_IN_TEXT = 2.0, 0.05

Scored = tuple[int, float]
Place = tuple[int, int]
"""Of a post: its site, and its place there."""


class Hit(NamedTuple):
    site: Site
    score: float
    snippet: Snippet


class PostHit(NamedTuple):
    post: Post
    site: Site
    score: float
    snippet: Snippet
    """Of its summary."""


class _Tier(NamedTuple):
    needles: list[Needle]
    by_head: list[int]
    sites: list[int]
    """All that match, or else more than can be shown."""


H = TypeVar("H", Hit, PostHit)


class Found(NamedTuple, Generic[H]):
    hits: list[H]
    """Those of the page that was asked for."""
    total: int
    is_exact: bool
    """If not, more than `total` match."""


def search(db: Database, query: str, limit: int = 20, offset: int = 0) -> list[Hit]:
    """The hits of a search that is not narrowed."""
    return find_sites(db, query, Narrowing(), limit, offset).hits


def find_sites(
    db: Database, text: str, narrowing: Narrowing, limit: int = 20, offset: int = 0
) -> Found[Hit]:
    """Sites that have every word of `text`, best first. No character has a special meaning."""
    matches, query = _prepare(db, text, narrowing)
    if not query.needles:
        return Found([], 0, True)
    tiers = list(_tiers(matches, query))
    wanted = min(offset + limit, limits.SEARCH_RESULTS)
    scores = dict(islice(_ranked(matches, query, tiers), wanted))
    best = list(scores)[offset:]
    records = listings.records_of(db, best, with_hidden=False)
    snippets = _snippets(db, records, query)
    hits = [Hit(records[s], round(scores[s], 2), snippets[s]) for s in best if s in records]
    return _found(hits, len(tiers[-1].sites))


def find_posts(
    db: Database, text: str, narrowing: Narrowing, limit: int = 20, offset: int = 0
) -> Found[PostHit]:
    """Posts with every word in their title, tags or summary: best first, and then newest."""
    matches, query = _prepare(db, text, narrowing)
    if not query.needles:
        return Found([], 0, True)
    ranked: dict[Place, float] = {}
    for needles in query.tiers:
        places = matches.posts(needles, limits.SEARCH_RESULTS + 1)
        scores = _post_scores(db, query, [place for place in places if place not in ranked])
        ranked |= sorted(scores.items(), key=lambda one: -one[1])
        if len(places) > limits.SEARCH_RESULTS:
            break
    wanted = list(ranked)[offset : min(offset + limit, limits.SEARCH_RESULTS)]
    rows = _of_posts(db, wanted, posts.COLUMNS, "JOIN sites ON sites.id = site")
    best = {place: posts.from_row(row) for place, row in rows.items()}
    records = listings.records_of(db, list({site for site, _ in best}), with_hidden=False)
    hits = [
        PostHit(post, records[site], ranked[site, place], snippet(post["summary"], query.phrases))
        for (site, place), post in best.items()
        if site in records
    ]
    return _found(hits, len(places))


def _prepare(db: Database, text: str, narrowing: Narrowing) -> tuple[Matches, Query]:
    matches = Matches(db, _with_subject_key(db, narrowing))
    return matches, parse_query(text, names_by_label(synonyms.in_use(db)), matches.has_label)


def _with_subject_key(db: Database, narrowing: Narrowing) -> Narrowing:
    """A reader may give either name of a subject."""
    if not narrowing.subject:
        return narrowing
    known = subjects.names(db)
    keys = {topic_key(name): key for key, subject in known.items() for name in subject}
    keys |= {topic_key(key): key for key in known}
    if key := keys.get(topic_key(narrowing.subject)):
        return replace(narrowing, subject=key)
    raise InputError(f"no subject {narrowing.subject!r}; there are {one_line(', '.join(known))}")


def _found(hits: list[H], matching: int) -> Found[H]:
    return Found(hits, min(matching, limits.SEARCH_RESULTS), matching <= limits.SEARCH_RESULTS)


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
        max, _where(labels_of(needle), topics, _IS_A_TOPIC), _where(needle, topics, _IN_A_TOPIC)
    )
    in_title = _where(needle, [head.title for head in heads], _IN_THE_TITLE)
    in_about = _where(needle, [head.about for head in heads], _IN_THE_DESCRIPTION)
    return list(map(sum, zip(as_topic, in_title, in_about, strict=True)))


def _where(needle: Needle, rows: list[str], weight: float) -> list[float]:
    """For each row, `weight` if it has the needle."""
    all_rows = "\n".join(rows)
    used = tuple(phrase for phrase in needle if occurs((phrase,), all_rows))  # most are not
    return [weight if used and occurs(used, row) else 0.0 for row in rows]


def _of_posts(db: Database, places: list[Place], columns: str, join: str = "") -> dict[Place, Row]:
    """In the order given."""
    if not places:
        return {}
    rows = db.rows(
        f"WITH wanted (site, place) AS (VALUES {', '.join(f'({s:d}, {p:d})' for s, p in places)})"
        f" SELECT site, place, {columns} FROM wanted JOIN posts USING (site, place) {join}"
    )
    found = {(row[0], row[1]): row[2:] for row in rows}
    return {place: found[place] for place in places if place in found}


def _post_scores(db: Database, query: Query, places: list[Place]) -> dict[Place, float]:
    found = _of_posts(db, places, "title, tags")
    titles = rows_of([(title, []) for title, _ in found.values()])
    tags = rows_of([("", json.loads(tags)) for _, tags in found.values()])
    by_needle = [
        map(
            max,
            _where(one, titles, _IN_A_POSTS_TITLE),
            _where(one, tags, _IN_A_TAG),
            repeat(_IN_THE_SUMMARY),
        )
        for one in query.needles
    ]
    return {place: sum(weights) for place, *weights in zip(found, *by_needle, strict=True)}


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
