"""A `Narrowing` as SQL, and as terms by which a search index passes over most other sites."""

import json
import zlib
from bisect import bisect
from datetime import date, timedelta

from aggregator.models.narrowing import Narrowing
from aggregator.models.site import Site
from aggregator.text.search_query import Needle
from aggregator.text.search_terms import LABEL

_FACET = LABEL * 2  # no word or topic begins so
_MONTHS = [f"{year}-{month:02}" for year in range(2000, 2083) for month in range(1, 13)]


def condition(narrowing: Narrowing) -> tuple[str, list[object]]:
    """A condition on a row of `listings`, with the values of its placeholders."""
    parts: dict[str, object] = {}
    if narrowing.subject:
        quoted = json.dumps(narrowing.subject, ensure_ascii=False)
        parts["replace(listings.subjects, ?, '') <> listings.subjects"] = quoted
    if narrowing.kind:
        parts["listings.kind = ?"] = narrowing.kind
    if narrowing.language:
        parts["listings.language = ?"] = narrowing.language
    if narrowing.active_days is not None:
        parts["listings.last_posted >= ?"] = _since(narrowing.active_days)
    return " AND ".join(parts) or "1 = 1", list(parts.values())


def facets_of(record: Site) -> str:
    """A row of terms, for each of the site's entries in an index."""
    month = _month(record["last_posted"] or "")
    terms = [
        *(_term("subject", subject) for subject in record["subjects"]),
        _term("kind", record["kind"]),
        _term("language", record["language"]),
        *(_term("posted", month[: place + 1]) for place in range(len(month))),
    ]
    return f" {' '.join(terms)} "


def needles_of(narrowing: Narrowing) -> list[Needle]:
    """The facets of a site that meets the `condition` have them all. So may a few others."""
    named = {"subject": narrowing.subject, "kind": narrowing.kind, "language": narrowing.language}
    needles: list[Needle] = [(_term(name, value),) for name, value in named.items() if value]
    if narrowing.active_days is not None:
        month = _month(_since(narrowing.active_days))
        later = [
            f"{month[:place]}{higher}"
            for place, digit in enumerate(month)
            for higher in range(int(digit) + 1, 10)
        ]
        needles.append(tuple(_term("posted", start) for start in [month, *later]))
    return needles


def _since(days: int) -> str:
    return (date.today() - timedelta(days=days)).isoformat()


def _month(day: str) -> str:
    """Its number. Each beginning of that is a term, so that a few terms cover all later months."""
    return f"{bisect(_MONTHS, day):03}"


def _term(name: str, value: str) -> str:
    """A keeper's subject may have any characters."""
    return f"{_FACET}{zlib.crc32(f'{name} {value}'.encode(errors='replace')):x}"
