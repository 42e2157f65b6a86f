"""The files under a plan's name: whether a run may replace them, and its rows as downloads."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from aggregator.export.spreadsheet import Columns, csv_lines, flat_row
from aggregator.export.workbook import write_workbook
from aggregator.files import file_stem, json_line, write_text, write_whole
from aggregator.seeker.model import Plan

Stamps = dict[str, list[int]]
"""The size and time of each file, by its name."""


class Results:
    """A receipt names the files that the builder wrote for a plan. Any others are another's.

    A plan is known by its keys, and through its edits by the `draft` that it is edited in.
    """

    def __init__(self, output: Path, name: str, plan: Plan, draft: str = "") -> None:
        self.name = plan.name or name
        stem = file_stem(self.name)
        self._folder, self._receipt = output / "plans", output / ".plans" / stem / "receipt"
        # Windows and macOS take names that differ in case for one.
        self._pattern = re.compile(
            rf"{re.escape(stem)}(?:\.partial(?:,[\w-]+)?)?\.(?:jsonl|csv|md)", re.IGNORECASE
        )
        keys = json.dumps(plan.model_dump(), default=str)
        self._owners = [hashlib.sha256(keys.encode()).hexdigest()]
        if draft:
            self._owners.append(f"draft {draft}")

    def of_others(self) -> Stamps:
        """The files that another plan or the command line wrote, or that have been changed."""
        try:
            receipt = json.loads(self._receipt.read_bytes())
        except (OSError, ValueError):
            receipt = {}
        own: Stamps = next((receipt[owner] for owner in self._owners if owner in receipt), {})
        return {name: stamp for name, stamp in self._stamps().items() if own.get(name) != stamp}

    def claim(self, others: Stamps) -> None:
        """Note that the files are this plan's, but for those of `others` that are as they were."""
        own = {name: stamp for name, stamp in self._stamps().items() if others.get(name) != stamp}
        if own:
            self._receipt.parent.mkdir(parents=True, exist_ok=True)
            write_whole(self._receipt, [json.dumps(dict.fromkeys(self._owners, own))])

    def _stamps(self) -> Stamps:
        paths = (path for path in self._folder.glob("*") if self._pattern.fullmatch(path.name))
        stats = {path.name: path.lstat() for path in paths}
        return {name: [stat.st_size, stat.st_mtime_ns] for name, stat in stats.items()}


def write_download(records: Path, path: Path) -> list[str]:
    """In the format of `path`'s extension, with the plan's own fields first. Returns warnings."""
    if path.suffix == ".jsonl":
        write_text(path, map(json_line, map(_fields_first, _read(records))))
        return []
    columns = Columns()
    for record in _read(records):
        columns.add(record)
    rows = map(flat_row, _read(records))
    if path.suffix == ".csv":
        write_text(path, csv_lines(list(columns), rows))
        return []
    with path.open("wb") as file:
        return write_workbook(file, list(columns), rows)


def _fields_first(record: dict[str, Any]) -> dict[str, Any]:
    return {"fields": None} | record if "fields" in record else record


def _read(records: Path) -> Iterator[dict[str, Any]]:
    with records.open("rb") as lines:
        yield from map(json.loads, lines)
