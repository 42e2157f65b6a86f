"""Keeping the names of hidden sites out of a report."""

import re

from aggregator.store.db.database import Database
from aggregator.store.directory import privacy


class HiddenNames:
    def __init__(self, db: Database) -> None:
        self._names = privacy.hidden(db)

    def __contains__(self, domain: str) -> bool:
        return domain in self._names

    def left_out_of(self, text: str) -> str:
        for name in sorted(name for name in self._names if name in text)[::-1]:
            whole = rf"(?<![\w.-])(?:www\.)?{re.escape(name)}(?![\w-]|\.\w)"
            text = re.sub(whole, "a hidden site", text, flags=re.ASCII)
        return text
