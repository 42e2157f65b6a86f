"""Each site's status, and the record of its changes. Writing belongs inside a transaction."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from aggregator import limits
from aggregator.models.health import Event, Health, Status
from aggregator.store.db.database import Database, Row, marks
from aggregator.store.directory import listings
from aggregator.system import timestamp

_UNCHECKED = "couldn't check: "
_COLUMNS = "status, status_since, status_detail, held"


class Snapshot(NamedTuple):
    """A site's health before a visit. The default is that of a site never visited."""

    health: Health = Health()
    last_change: int = 0


def load(db: Database, site: int) -> Health:
    return _health(db.rows(f"SELECT {_COLUMNS} FROM sites WHERE id = ?", site)[0])


def _health(row: Row) -> Health:
    status, since, detail, held = row
    return Health(status, since, detail, bool(held))


def approve_held(db: Database, site: int) -> bool:
    """Let the next visit take what is there, unless it is spam. Returns whether it was held."""
    return bool(
        db.run(
            "UPDATE sites SET accepted = 1,"
            " state = CASE WHEN state IN ('done', 'failed') THEN 'queued' ELSE state END"
            " WHERE id = ? AND held = 1",
            site,
        )
    )


def is_accepted(db: Database, site: int) -> bool:
    return bool(db.value("SELECT accepted FROM sites WHERE id = ?", site))


def note_alive(
    db: Database, last_posted: Mapping[int, str | None], *, new: Collection[int] = ()
) -> dict[int, Status]:
    """These sites are listed, and are themselves. The `new` ones had no listing until now."""
    sites, now = list(last_posted), timestamp()
    cutoff = (datetime.now(UTC) - timedelta(days=limits.DAYS_TO_DORMANT)).date().isoformat()
    rows = db.rows(f"SELECT id, {_COLUMNS} FROM sites WHERE id IN ({marks(sites)})", *sites)
    known = {row[0]: _health(row[1:]) for row in rows}
    statuses, arrivals, changes = {}, [], {}
    for site, posted in last_posted.items():
        before = known[site]
        if site in new and before.since is None:
            arrivals.append((site, now, "new", ""))
        elif site in new or before.status not in ("ok", "dormant"):
            _note_return(db, site, is_new=site in new)
        is_dormant = posted and posted < cutoff
        status: Status = "dormant" if is_dormant else "ok"
        statuses[site] = status
        detail = f"no post since {posted}" if is_dormant else ""
        changes[site] = before, Health(status, _since(before, status) or now, detail)
    db.insert_many("changes", ("site", "at", "event", "detail"), arrivals)
    _store(db, changes)
    return statuses


def _note_return(db: Database, site: int, *, is_new: bool) -> None:
    last = _last_event(db, site)
    if not is_new or last in ("gone", "held", "moved"):
        note_change(db, site, "back")
    elif last is None and not _is_new_name(db, site):
        note_change(db, site, "new")


def note_down(db: Database, site: int, status: Status, detail: str, *, was_listed: bool) -> None:
    """A held site stays as it is: that its new owner is down is no news of the blog."""
    before = load(db, site)
    if not before.is_held:
        if was_listed and before.status in ("ok", "dormant"):
            note_gone(db, site, detail)
        _set(db, site, before, status, detail)


def note_gone(db: Database, site: int, detail: str) -> None:
    """Once, though a site first fails and is unlisted later."""
    if _last_event(db, site) != "gone":
        note_change(db, site, "gone", detail)


def note_replaced(db: Database, site: int, detail: str, *, holds: bool) -> None:
    """A site that was never listed, and is no member, has nothing to hold."""
    before = load(db, site)
    if holds and not before.is_held:
        note_change(db, site, "held", detail)
    _set(db, site, before, "replaced", detail, is_held=holds or before.is_held)
    db.run("UPDATE sites SET accepted = 0 WHERE id = ?", site)


def note_move(db: Database, site: int, name: str, *, is_news: bool, was_listed: bool) -> None:
    detail = f"now at {name}"
    if is_news:
        note_change(db, site, "moved", detail)
    if was_listed:  # so that it is not taken for a new site there
        db.run(
            "UPDATE sites SET status_since = coalesce(status_since, ?) WHERE domain = ?",
            *(timestamp(), name),
        )
    _set(db, site, load(db, site), "moved", detail)


def note_old_address(db: Database, site: int, name: str, reason: str) -> None:
    """The blog lives on at `name`, whatever has become of the address that it left."""
    _set(db, site, load(db, site), "moved", f"now at {name}; the old address: {reason}")


def note_unchecked(db: Database, site: int, reason: str) -> None:
    """The status stays, and so does what was known of it."""
    before = load(db, site)
    known = before.detail.partition(_UNCHECKED)[0].removesuffix("; ")
    detail = "; ".join(filter(None, (known, _UNCHECKED + reason)))
    _set(db, site, before, before.status, detail, is_held=before.is_held)


def note_change(db: Database, site: int, event: Event, detail: str = "") -> None:
    db.insert("changes", site=site, at=timestamp(), event=event, detail=detail)
    if event != "new":  # which a site is only once
        db.run(
            "DELETE FROM changes WHERE site = ? AND id NOT IN"
            " (SELECT id FROM changes WHERE site = ? ORDER BY id DESC LIMIT ?)",
            *(site, site, limits.CHANGES_PER_SITE),
        )


def snapshot(db: Database, site: int) -> Snapshot:
    last_change = "(SELECT max(id) FROM changes WHERE site = sites.id)"
    (row,) = db.rows(f"SELECT {last_change}, {_COLUMNS} FROM sites WHERE id = ?", site)
    return Snapshot(_health(row[1:]), row[0] or 0)


def restore(db: Database, site: int, earlier: Snapshot) -> None:
    db.run("DELETE FROM changes WHERE site = ? AND id > ?", site, earlier.last_change)
    _store(db, {site: (load(db, site), earlier.health)})


def _last_event(db: Database, site: int) -> Event | None:
    query = "SELECT event FROM changes WHERE site = ? ORDER BY id DESC LIMIT 1"
    event: Event | None = db.value(query, site)
    return event


def _is_new_name(db: Database, site: int) -> bool:
    return bool(
        db.value(
            "SELECT 1 FROM sites AS old JOIN changes ON site = old.id AND event = 'moved'"
            " WHERE old.moved_to = (SELECT domain FROM sites WHERE id = ?)",
            site,
        )
    )


def _set(
    db: Database, site: int, before: Health, status: Status, detail: str, *, is_held: bool = False
) -> None:
    after = Health(status, _since(before, status) or timestamp(), detail, is_held)
    _store(db, {site: (before, after)})


def _since(before: Health, status: Status) -> str | None:
    return before.since if status == before.status else None


def _store(db: Database, changes: Mapping[int, tuple[Health, Health]]) -> None:
    """`changes` has each site's health before and after."""
    db.run_many(
        "UPDATE sites SET status = ?, status_since = ?, status_detail = ?, held = ? WHERE id = ?",
        [
            (after.status, after.since, after.detail, int(after.is_held), site)
            for site, (before, after) in changes.items()
            if after != before
        ],
    )
    for site, (before, after) in changes.items():
        if after.is_held != before.is_held:
            db.run("UPDATE sites SET accepted = 0 WHERE id = ?", site)
            listings.refile(db, site)
