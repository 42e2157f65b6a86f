"""Searching posts. The newest that match are ranked by where the words stand."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice, repeat
from typing import NamedTuple

from aggregator import limits
from aggregator.models.narrowing import Narrowing
from aggregator.models.post import Post
from aggregator.models.site import Site
from aggregator.store.db.database import Database, Row
from aggregator.store.db.entries import place_of, site_of
from aggregator.store.directory import listings, posts
from aggregator.store.directory.matches import Matches
from aggregator.store.directory.searching import Found, prepare
from aggregator.text.search_query import Needle, Query, weighed
from aggregator.text.search_terms import Snippet, rows_of, snippet

_SCORED_TOGETHER = 100
_IN_THE_TITLE, _IN_A_TAG, _IN_THE_SUMMARY = 3.0, 2.0, 1.0

Place = tuple[int, int]
"""Of a post: its site, and its place there."""


class PostHit(NamedTuple):
    post: Post
    site: Site
    score: float
    snippet: Snippet
    """Of its summary."""


def find_posts(
    db: Database, text: str, narrowing: Narrowing, limit: int = 20, offset: int = 0
) -> Found[PostHit]:
    """Posts with every word in their title, tags or summary: best first, and then newest."""
    matches, query = prepare(db, text, narrowing)
    if not query.needles:
        return Found([], 0, True)
    tiers = []
    for needles in query.tiers:
        tiers.append(matches.posts(needles, limits.SEARCH_RESULTS + 1))
        if len(tiers[-1]) > limits.SEARCH_RESULTS:
            break
    wanted = min(offset + limit, limits.SEARCH_RESULTS)
    scores = dict(islice(_ranked(db, query, tiers), min(offset, wanted), wanted))
    return Found.among(_hits(db, query, scores), len(tiers[-1]))


def best_posts(db: Database, text: str, narrowing: Narrowing, limit: int) -> list[PostHit]:
    """The first hits of `find_posts`, without the cost of counting the others."""
    matches, query = prepare(db, text, narrowing)
    tiers = (_as_needed(matches, needles) for needles in query.tiers if needles)
    return _hits(db, query, dict(islice(_ranked(db, query, tiers), limit)))


def _as_needed(matches: Matches, needles: list[Needle]) -> Iterator[int]:
    yield from (newest := matches.posts(needles, _SCORED_TOGETHER))
    if len(newest) == _SCORED_TOGETHER:
        yield from matches.posts(needles, limits.SEARCH_RESULTS + 1 - len(newest), newest[-1])


def _ranked(
    db: Database, query: Query, tiers: Iterable[Iterable[int]]
) -> Iterator[tuple[Place, float]]:
    """One that nothing can outscore comes at once, so most searches score few of the entries."""
    highest = _IN_THE_TITLE * len(query.needles)
    seen: set[Place] = set()
    for entries in map(iter, tiers):
        lower = []
        while some := [(site_of(e), place_of(e)) for e in islice(entries, _SCORED_TOGETHER)]:
            for place, score in _scores(db, query, [one for one in some if one not in seen]):
                seen.add(place)
                if score == highest:
                    yield place, score
                else:
                    lower.append((place, score))
        yield from sorted(lower, key=lambda one: -one[1])


def _scores(db: Database, query: Query, places: list[Place]) -> list[tuple[Place, float]]:
    found = _of_posts(db, places, "title, tags")
    titles = rows_of([(title, []) for title, _ in found.values()])
    tags = rows_of([("", json.loads(tags)) for _, tags in found.values()])
    by_needle = [
        map(
            max,
            weighed(one, titles, _IN_THE_TITLE),
            weighed(one, tags, _IN_A_TAG),
            repeat(_IN_THE_SUMMARY),
        )
        for one in query.needles
    ]
    return [(place, sum(weights)) for place, *weights in zip(found, *by_needle, strict=True)]


def _hits(db: Database, query: Query, scores: dict[Place, float]) -> list[PostHit]:
    rows = _of_posts(db, list(scores), posts.COLUMNS, "JOIN sites ON sites.id = site")
    best = {place: posts.from_row(row) for place, row in rows.items()}
    records = listings.records_of(db, list({site for site, _ in best}), with_hidden=False)
    return [
        PostHit(post, records[site], scores[site, place], snippet(post["summary"], query.phrases))
        for (site, place), post in best.items()
        if site in records
    ]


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
