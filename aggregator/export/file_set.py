"""Files that change together or not at all."""

import json
import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from aggregator.files import (
    FileInUse,
    draft_of,
    remove,
    rename,
    storage_errors,
    write_text,
    write_whole,
)


class FileSet:
    """Files of one folder. The `undo` file exists only while they are of two sets.

    The caller keeps other writers out.
    """

    def __init__(self, folder: Path, undo: Path) -> None:
        self._folder, self._undo = folder, undo

    def replace(
        self, contents: Mapping[Path, Iterable[str] | None], *, spare: bool = False
    ) -> None:
        """None removes a file. With `spare`, a file in use leaves the new set as NAME,new.*."""
        try:
            for path, content in contents.items():
                with storage_errors(path):
                    _discard(_old(path), _moving(path))
                    if content is not None:
                        write_text(draft_of(path), content, sync=True)
                        _link(draft_of(path), _moving(path))
                    if path.exists():
                        _link(path, _old(path))
            with storage_errors(self._folder):
                self._swap(contents, spare)
        finally:
            if not self._undo.exists():
                for path in contents:
                    _discard(draft_of(path), _moving(path), _old(path))

    def recover(self) -> None:
        """Put back the last whole set, if a change was broken off."""
        if not self._undo.exists():
            return
        with storage_errors(self._folder):
            existed = json.loads(self._undo.read_bytes())
            paths = [self._folder / name for name in existed]
            for path in paths:
                if _moving(path).exists():  # its turn never came
                    continue
                if not existed[path.name]:
                    remove(path)
                elif _old(path).exists() and not (path.exists() and path.samefile(_old(path))):
                    rename(_old(path), path)
            remove(self._undo)
        for path in paths:
            _discard(_moving(path), _old(path))

    def _swap(self, contents: Mapping[Path, Iterable[str] | None], spare: bool) -> None:
        write_whole(self._undo, [json.dumps({path.name: path.exists() for path in contents})])
        written = [path for path, content in contents.items() if content is not None]
        try:
            for path in contents:
                if path in written:
                    rename(_moving(path), path)
                else:
                    remove(path)
            remove(self._undo)
        except FileInUse as error:
            self.recover()
            if not spare:
                raise
            for path in written:
                rename(draft_of(path), _spare(path))
            spares = ", ".join(str(_spare(path)) for path in written)
            advice = f"no file was changed, and the new ones are {spares}"
            raise FileInUse(error.path, advice) from None
        except BaseException:
            self.recover()
            raise
        _discard(*map(_spare, contents))


def _old(path: Path) -> Path:
    return path.with_name(f".{path.name}.old")


def _moving(path: Path) -> Path:
    """The draft's second name, so that undoing a change doesn't lose it."""
    return path.with_name(f".{path.name}.new")


def _spare(path: Path) -> Path:
    return path.with_stem(f"{path.stem},new")  # no plan's name keeps its comma


def _link(path: Path, other: Path) -> None:
    try:
        os.link(path, other)
    except OSError:  # not every file system has links
        shutil.copy2(path, other)


def _discard(*paths: Path) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()
