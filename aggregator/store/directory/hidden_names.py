"""Keeping the names of hidden sites out of a report."""

import re

from aggregator.store.db.database import Database
from aggregator.store.directory.moves import destinations

_NAME = re.compile(r"[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:/[^\s,;()]*[^\s,;():.])?")


class HiddenNames:
    def __init__(self, db: Database) -> None:
        query = "SELECT id, domain FROM sites JOIN curation ON site = id WHERE hidden = 1"
        hidden: dict[int, str] = dict(db.rows(query))
        self._names = set(hidden.values())
        for former, site in destinations(db).items() if hidden else ():
            if site in hidden:
                self._names.add(db.value("SELECT domain FROM sites WHERE id = ?", former))

    def __contains__(self, domain: str) -> bool:
        return domain in self._names

    def left_out_of(self, text: str) -> str:
        return _NAME.sub(lambda name: "a hidden site" if name[0] in self else name[0], text)
