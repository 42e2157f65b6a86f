"""Sites that share topics and links with a given one. The rarer what they share, the better."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from aggregator.models.site import Site
from aggregator.store.db.database import Database
from aggregator.store.directory import listings, privacy
from aggregator.store.directory.listings import count_listed

_MOST_SHARERS = 2000
_MOST_LINKS = 300
_LINK_AGAINST_TOPIC = 0.5
_SPARE = 50


class Similar(NamedTuple):
    site: Site
    score: float
    topics: list[str]
    links: list[str]
    """The domains that both link to."""


def similar_sites(db: Database, site: int, limit: int = 10) -> list[Similar]:
    total = count_listed(db)
    scores: dict[int, float] = defaultdict(float)

    def share(
        sharers: str, key: object, name: str, weight: float, into: dict[int, list[str]]
    ) -> None:
        others = [
            row[0] for row in db.rows(f"{sharers} LIMIT {_MOST_SHARERS}", key) if row[0] != site
        ]
        rarity = math.log(1 + total / (1 + len(others)))
        for other in others:
            scores[other] += weight * rarity
            into[other].append(name)

    topics: dict[int, list[str]] = defaultdict(list)
    for key, word in listings.filings(listings.records_of(db, [site])[site]).items():
        share(
            "SELECT site FROM filings WHERE topic = ? ORDER BY score DESC, site",
            key,
            word[0],
            1,
            topics,
        )
    links: dict[int, list[str]] = defaultdict(list)
    targets = db.rows(
        "SELECT id, domain FROM links JOIN sites ON id = target"
        f" WHERE source = ? AND state <> 'excluded' ORDER BY id LIMIT {_MOST_LINKS}",
        site,
    )
    withheld = privacy.withheld(db, (domain for _, domain in targets))
    for target, domain in targets:
        if domain in withheld:
            continue
        share(
            "SELECT source FROM links WHERE target = ? ORDER BY source",
            target,
            domain,
            _LINK_AGAINST_TOPIC,
            links,
        )

    best = sorted(scores, key=lambda other: (-scores[other], other))
    return [
        Similar(record, round(scores[other], 2), topics[other], links[other])
        for other, record in islice(_shown(db, best, limit + _SPARE), limit)
    ]


def _shown(db: Database, sites: list[int], at_once: int) -> Iterator[tuple[int, Site]]:
    """Hidden and skipped sites have links too."""
    for start in range(0, len(sites), at_once):
        some = sites[start : start + at_once]
        records = listings.records_of(db, some, with_hidden=False)
        yield from ((site, records[site]) for site in some if site in records)
