"""Writing files so that a reader never meets half of one."""

import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from aggregator.errors import InputError, StorageError

# Valid in JSON, but readers split lines at them, or terminals act on them.
_RISKY = re.compile("[\x7f-\x9f\u2028\u2029]")
_encode = json.JSONEncoder(ensure_ascii=False).encode


def make_folder(folder: Path) -> None:
    """Create `folder` if need be, and prove that it can be written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder):
            pass
    except OSError as error:
        raise InputError(f"can't write to the output folder {folder}: {error.strerror}") from None


@contextmanager
def storage_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"can't write {path}: {error.strerror}") from None


def write_whole(path: Path, parts: Iterable[str], draft: Path | None = None) -> None:
    """Replace `path` in one step. The draft's name is fixed, so kills leave no pile."""
    draft = draft or path.with_name(f".{path.name}.draft")
    with storage_errors(path):
        try:
            with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
                file.writelines(parts)
            draft.replace(path)
        except BaseException:
            with suppress(OSError):
                draft.unlink()
            raise


def json_line(record: Mapping[str, object]) -> str:
    return _RISKY.sub(lambda char: f"\\u{ord(char[0]):04x}", _encode(record)) + "\n"
