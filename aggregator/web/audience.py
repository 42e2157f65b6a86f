"""A view as keepers, who may write, and as visitors get it."""

from collections.abc import Iterator
from typing import Any

from aggregator.errors import Message
from aggregator.store.db.database import Database
from aggregator.store.directory import browse, curation
from aggregator.store.directory.lookup import NotListed
from aggregator.web.views import Asked, Data, View


def for_keeper(view: View, db: Database, asked: Asked) -> Data:
    """With the notes, which the store leaves out of its records."""
    data, notes = view(db, asked), curation.notes(db)
    for site in _sites_in(data):
        site["note"] = notes.get(site["domain"], "")
    return data


def for_visitor(view: View, db: Database, asked: Asked) -> Data:
    """Shown sites, and no sign of any other."""
    if name := asked.get("domain"):
        if not (domain := browse.shown_domain(db, name)):
            raise NotListed(Message("{name!r} is not in this directory", name=name))
        asked = {**asked, "domain": domain}
    data = view(db, asked)
    sites = list(_sites_in(data))
    linking = [*sites, *(data["similar"] if "site" in data else [])]
    shown = browse.shown_among(db, {link for each in linking for link in each["links"]})
    for each in linking:
        each["links"] = [link for link in each["links"] if link in shown]
    for site in sites:
        site["found_on"] = None  # for all, since a gap in some would show that one was left out
    return data


def _sites_in(data: Any) -> Iterator[Data]:
    if isinstance(data, dict) and "note" in data and "found_on" in data:
        yield data
    elif isinstance(data, dict | list):
        for part in data.values() if isinstance(data, dict) else data:
            yield from _sites_in(part)
