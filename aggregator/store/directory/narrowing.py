"""A `Narrowing` as SQL."""

import json
from datetime import date, timedelta

from aggregator.models.narrowing import Narrowing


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
        since = date.today() - timedelta(days=narrowing.active_days)
        parts["listings.last_posted >= ?"] = since.isoformat()
    return " AND ".join(parts) or "1 = 1", list(parts.values())
