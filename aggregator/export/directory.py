"""Bringing the directory's files up to date with the store."""

from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from aggregator.errors import InputError
from aggregator.export import json_lines, stamps
from aggregator.export.last_copy import refuse_lost_sites
from aggregator.export.markdown_pages import MarkdownPages
from aggregator.export.ownership import is_someone_elses
from aggregator.files import HeldFiles, make_folder, storage_errors
from aggregator.store.damage import damage_reported
from aggregator.store.db.database import FILE_NAME, Database
from aggregator.store.export_cache import Spoilt, export_cache


def prepare_output(folder: Path) -> None:
    """Refuse a folder where we could not write, or only over someone's files."""
    make_folder(folder)
    index = folder / "index.md"
    in_the_way = [index] if is_someone_elses(index) else []
    if not any((folder / name).exists() for name in ("index.md", FILE_NAME, ".export.lock")):
        in_the_way += [path for name in json_lines.NAMES if (path := folder / name).exists()]
    if is_someone_elses(path := folder / "posts.jsonl", '{"domain": '):  # 0.1.0 left the name free
        in_the_way.append(path)
    in_the_way += [path for name in ("keywords", "subjects") if (path := folder / name).is_file()]
    if in_the_way:
        raise InputError(
            f"{in_the_way[0]} was not written by Aggregator and would be overwritten: "
            "move it, or choose another folder with -s AGGREGATOR_OUTPUT=DIR"
        )


class Directory:
    """Writes the Markdown and JSON lines of an output folder."""

    def __init__(self, db: Database, folder: Path) -> None:
        self._db = db
        self._folder = folder

    def refresh(self) -> None:
        """Write what has changed."""
        self._export(self._write_all)

    def refresh_json_lines(self) -> None:
        """The Markdown entries are made too, which leaves the next `refresh` little to do."""
        self._export(self._write_lines)

    def rewrite_markdown(self) -> None:
        self._export(self._write_all, afresh="pages")

    def rewrite_json_lines(self) -> None:
        self._export(self._write_lines, afresh="lines")

    def _export(
        self, write: Callable[[HeldFiles], None], afresh: stamps.Part | None = None
    ) -> None:
        prepare_output(self._folder)
        with (
            storage_errors(self._folder),
            FileLock(self._folder / ".export.lock"),
            self._db.errors(),
            self._db.driver.exporting(),
            damage_reported(self._db.location),
        ):
            refuse_lost_sites(self._folder, self._db)
            if afresh:
                stamps.forget(self._db, afresh)
            try:
                write(held := HeldFiles())
            except Spoilt:
                stamps.forget(self._db, "lines")
                write(held := HeldFiles())
        held.report()

    def _write_lines(self, held: HeldFiles) -> None:
        json_lines.update(self._db, self._folder, held)

    def _write_all(self, held: HeldFiles) -> None:
        pages = MarkdownPages(self._db, self._folder, held)
        pages.take_stale()  # first, so that the entries are at least as new
        self._write_lines(held)
        with export_cache(self._folder) as cache:
            pages.write(cache)
