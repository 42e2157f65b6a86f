"""Filing members under the subjects that their tags in the list name.

Queries narrow by `listings.subjects`, so that column has them. `untagged_subjects` keeps what the
text alone gave, for when a tag is removed, and is null where the two are the same.
"""

import json
from collections.abc import Sequence

from aggregator.store.db.database import Database, marks
from aggregator.store.directory import subjects
from aggregator.text.topic_names import topic_of

_MOST_SUBJECTS = 3


def update(db: Database, sites: Sequence[int]) -> dict[int, list[str]]:
    """Returns the subjects of those that have changed."""
    rows = db.rows(
        "SELECT site, subjects, coalesce(untagged_subjects, subjects),"
        " (SELECT tags FROM members WHERE place = id ORDER BY members.site LIMIT 1)"
        f" FROM listings JOIN sites ON id = site WHERE site IN ({marks(sites)})"
        " AND (member = 1 OR untagged_subjects IS NOT NULL)",
        *sites,
    )
    keys = _keys_by_topic(db) if rows else {}
    changed = {}
    for site, stored, untagged, tags in rows:
        tagged = [keys[topic] for topic in map(topic_of, json.loads(tags or "[]")) if topic in keys]
        found = json.loads(untagged)
        wanted = list(dict.fromkeys(tagged + found))[:_MOST_SUBJECTS] if tagged else found
        if wanted != json.loads(stored):
            changed[site] = wanted
            text = json.dumps(wanted, ensure_ascii=False, separators=(",", ":"))
            db.run(
                "UPDATE listings SET subjects = ?, untagged_subjects = ? WHERE site = ?",
                *(text, None if wanted == found else untagged, site),
            )
    return changed


def _keys_by_topic(db: Database) -> dict[str, str]:
    return {topic_of(name): key for key, names in subjects.names(db).items() for name in names}
