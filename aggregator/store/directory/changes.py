"""Reading the record of what has happened to sites."""

from datetime import datetime
from typing import TypedDict

from aggregator.models.health import Event
from aggregator.store.db.database import Database
from aggregator.store.directory.hidden_names import HiddenNames


class Change(TypedDict):
    domain: str
    change: Event
    at: str
    detail: str


def since(db: Database, moment: datetime) -> list[Change]:
    """Oldest first, so a site's last line is its latest news. `moment` is in UTC."""
    hidden = HiddenNames(db)
    rows = db.rows(
        "SELECT domain, event, changes.at, detail FROM changes JOIN sites ON sites.id = site"
        " WHERE changes.at >= ? ORDER BY changes.id",
        f"{moment.date()}T{moment:%H:%M:%S}Z",
    )
    return [
        Change(domain=domain, change=event, at=at, detail=hidden.left_out_of(detail))
        for domain, event, at, detail in rows
        if domain not in hidden
    ]
