"""When a database is lost, the exported files are the last copy, and must not follow it."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from aggregator.errors import StorageError
from aggregator.export import json_lines
from aggregator.files import FileInUse
from aggregator.store.db.database import Database
from aggregator.store.directory.exporting import (
    accounted_for,
    are_changes_accounted_for,
    has_listings,
)
from aggregator.strings import plural

# Parsing whole lines would take as long as writing them.
_DOMAIN = re.compile(rb'\{"domain": "([^"\\]+)"')
_BATCH = 500


def protect_last_copy(folder: Path, location: Path | str, *, thorough: bool = True) -> None:
    """Refuse a database that has lost sites of the folder. It is not created or changed.

    Unless `thorough`, one that has any listing will do.
    """
    if not any(_exported(folder)):
        return
    if isinstance(location, Path) and not (location.exists() and location.stat().st_size):
        raise _refusal(folder, str(location), "is missing or empty")
    with Database(location, read_only=True) as db:
        if not db.format:
            raise _refusal(folder, db.driver.name, "is empty")
        if thorough or not has_listings(db):
            refuse_lost_sites(folder, db)


def refuse_lost_sites(folder: Path, db: Database) -> None:
    if db.is_current and json_lines.are_intact(db, folder) and are_changes_accounted_for(db):
        return
    domains, lost = _exported(folder), 0
    while batch := set(islice(domains, _BATCH)):
        lost += len(batch) - accounted_for(db, list(batch))
    if lost:
        raise _refusal(folder, db.driver.name, f"lacks {plural(lost, 'exported site')}")


def _exported(folder: Path) -> Iterator[str]:
    path = folder / "sites.jsonl"
    try:
        with path.open("rb") as lines:
            for found in filter(None, map(_DOMAIN.match, lines)):
                yield found[1].decode(errors="replace")
    except (FileNotFoundError, NotADirectoryError):
        return
    except PermissionError:
        raise FileInUse(path) from None
    except OSError as error:
        raise StorageError(f"can't read {path}: {error.strerror}") from None


def _refusal(folder: Path, database: str, trouble: str) -> StorageError:
    log = Path(f"{database}-wal")
    first = f"delete {log} and " if log.exists() and log.stat().st_size else ""
    return StorageError(
        f"the database {database} {trouble}, so the files in {folder} may be the only copy, and "
        f"they are left as they are. To restore, {first}put back a backup of the database, or "
        "give the right AGGREGATOR_DATABASE. To start afresh, or from an older backup, "
        f"rename {folder / 'sites.jsonl'}: the other files are then replaced"
    )
