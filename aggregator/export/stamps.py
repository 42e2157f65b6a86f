"""Telling whether a folder's files are still as the last export from this database left them.

The database notes changes for one folder only, the one that it was last exported to. So files
are written afresh after an export to another folder, a kill, an edit or an upgrade.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from aggregator import __version__
from aggregator.store.db.database import Database
from aggregator.text.topic_names import names_digest

Part = Literal["lines", "pages"]
Stamp = list[int] | None


def stamp(path: Path) -> Stamp:
    """It changes whenever the file is written, and not when it is renamed."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return [status.st_size, status.st_mtime_ns]


def folder_stamp(folder: Path) -> Stamp:
    """It changes whenever a file comes or goes, even if a backup's times are then put back."""
    if not folder.is_dir():
        return None
    status = folder.stat()
    return [status.st_mtime_ns, status.st_ctime_ns]


def are_recorded(db: Database, part: Part, folder: Path, stamps: Mapping[str, object]) -> bool:
    return db.fact(part) == _described(folder, stamps)


def record(db: Database, part: Part, folder: Path, stamps: Mapping[str, object]) -> None:
    db.set_fact(part, _described(folder, stamps))


def forget(db: Database, part: Part) -> None:
    db.set_fact(part, "being written")


def _described(folder: Path, stamps: Mapping[str, object]) -> str:
    writer = [__version__, names_digest(), str(folder.resolve())]
    return json.dumps([writer, stamps], sort_keys=True)
