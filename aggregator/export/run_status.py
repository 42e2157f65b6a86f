"""How far a plan's run has come, in a file for the program that started it."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from aggregator.errors import StorageError
from aggregator.files import write_whole


@dataclass(slots=True)
class RunStatus:
    rows: int = 0
    pages: int = 0
    rows_with_errors: int = 0
    records: str | None = None
    """The JSON Lines file that has this run's rows, once there is one."""
    is_published: bool = False
    """Whether the run reached its end, and replaced the plan's files."""
    is_cut_short: bool = False
    """Whether `maxPages` ended a list that may go on."""

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls(**json.loads(path.read_bytes()))
        except OSError:  # not written yet
            return cls()

    def write(self, path: Path) -> None:
        with suppress(StorageError):  # the rows matter more
            write_whole(path, [json.dumps(asdict(self))])
