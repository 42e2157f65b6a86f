"""What failed runs had gathered, as files that people can open."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from aggregator.export.file_set import FileSet
from aggregator.export.run_log import new_attempt
from aggregator.files import FileInUse, remove, rename, write_whole

_EXTENSIONS = ("csv", "jsonl")


class PartialFiles:
    """NAME.partial.* is the latest gathering. An earlier one moves to NAME.partial,ATTEMPT.*.

    The caller keeps other writers out.
    """

    def __init__(self, folder: Path, stem: str, files: FileSet, owner: Path) -> None:
        self._folder, self._stem, self._files, self._owner = folder, stem, files, owner

    def keep(self, attempt: str, contents: Mapping[str, Iterable[str] | None]) -> list[Path]:
        """`contents` are by extension."""
        if self._latest() != attempt:
            self._set_aside()
            write_whole(self._owner, [attempt])
        paths = {self._path(extension): content for extension, content in contents.items()}
        self._files.replace(paths | {self._path(name, attempt): None for name in _EXTENSIONS})
        return [path for path, content in paths.items() if content is not None]

    def clear(self) -> None:
        """After a success. Another command can still go on, since its log stays."""
        earlier = (p for p in self._folder.iterdir() if p.name.startswith(f"{self._stem}.partial,"))
        for path in (*map(self._path, _EXTENSIONS), *earlier):
            with suppress(FileInUse):
                remove(path)

    def _latest(self) -> str | None:
        return self._owner.read_text("utf-8") if self._owner.exists() else None

    def _set_aside(self) -> None:
        attempt = self._latest() or new_attempt()
        for extension in _EXTENSIONS:
            if self._path(extension).exists():
                try:
                    rename(self._path(extension), self._path(extension, attempt))
                except FileInUse:
                    raise FileInUse(self._path(extension)) from None

    def _path(self, extension: str, attempt: str = "") -> Path:
        label = f"partial,{attempt}" if attempt else "partial"
        return self._folder / f"{self._stem}.{label}.{extension}"
