"""Each site's status, and the record of its changes."""

from aggregator.models.health import Event, Health
from aggregator.store.db.database import Database
from aggregator.system import timestamp


def load(db: Database, site: int) -> Health:
    ((status, since, detail, held),) = db.rows(
        "SELECT status, status_since, status_detail, held FROM sites WHERE id = ?", site
    )
    return Health(status, since, detail, bool(held))


def note_change(db: Database, site: int, event: Event, detail: str = "") -> None:
    db.insert("changes", site=site, at=timestamp(), event=event, detail=detail)
