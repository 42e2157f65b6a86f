"""Files: safe names for them, and writing one so that a reader never meets half of it."""

import hashlib
import json
import os
import re
import tempfile
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from aggregator.errors import InputError, StorageError

# Valid in JSON, but readers split lines at them, or terminals act on them.
_RISKY = re.compile("[\x7f-\x9f\u2028\u2029]")
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
_IN_USE_RESTS = (0.01, 0.05, 0.2, 0.5)  # in seconds; a virus scanner soon lets go


class FileInUse(StorageError):
    """Windows lets nobody replace or delete a file that a program has open."""

    def __init__(self, path: Path, advice: str = "close it, and run this again") -> None:
        super().__init__(f"{path} is out of date, as it is open elsewhere or protected: {advice}")
        self.path = path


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
    draft = draft or draft_of(path)
    with storage_errors(path):
        try:
            write_text(draft, parts)
            rename(draft, path)
        except BaseException:
            with suppress(OSError):
                draft.unlink()
            raise


def has_text(path: Path, text: str) -> bool:
    """Whether `write_whole` would change nothing. Reading costs far less than replacing."""
    content = text.encode(errors="replace")
    try:
        return path.stat().st_size == len(content) and path.read_bytes() == content
    except OSError:
        return False


def draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.draft")


def write_text(path: Path, parts: Iterable[str], *, sync: bool = False) -> None:
    """With `sync`, it is on the disk when this returns."""
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.writelines(parts)
        if sync:
            file.flush()
            os.fsync(file.fileno())


def rename(path: Path, target: Path) -> None:
    _once_free(target, lambda: path.replace(target))


def remove(path: Path) -> None:
    _once_free(path, lambda: path.unlink(missing_ok=True))


def _once_free(path: Path, change: Callable[[], object]) -> None:
    for seconds in (*_IN_USE_RESTS, 0):
        with suppress(PermissionError):
            change()
            return
        time.sleep(seconds)
    raise FileInUse(path)


class HeldFiles:
    """Lets the other files be written before it raises for one that is in use."""

    def __init__(self) -> None:
        self.errors: list[FileInUse] = []

    @contextmanager
    def passed_over(self) -> Iterator[None]:
        try:
            yield
        except FileInUse as error:
            self.errors.append(error)

    def report(self) -> None:
        if self.errors:
            raise self.errors[0]


def json_line(record: Mapping[str, object]) -> str:
    line = _encode(record)
    if "\x7f" in line or not (line.isascii() or line.isprintable()):
        line = _RISKY.sub(lambda char: f"\\u{ord(char[0]):04x}", line)
    return line + "\n"


_SAFE_PUNCTUATION = frozenset(" #+-._")
_WINDOWS_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)", re.IGNORECASE)
_LONGEST_BYTES = 150


def file_stem(word: str) -> str:
    """The word itself where that is safe, with %XX for the bytes of whatever is not."""
    word = unicodedata.normalize("NFKC", word)
    parts = [
        char
        if char in _SAFE_PUNCTUATION or unicodedata.category(char)[0] in "LMN"
        else _coded(char)
        for char in word
    ]
    if word.startswith((".", " ", "-")) or _WINDOWS_DEVICE.match(word):
        parts[0] = _coded(word[0])
    if word.endswith((".", " ")):
        parts[-1] = _coded(word[-1])
    stem = "".join(parts)
    if len(stem.encode()) <= _LONGEST_BYTES:
        return stem
    digest = hashlib.sha256(stem.encode()).hexdigest()[:16]
    return f"{stem.encode()[:_LONGEST_BYTES].decode(errors='ignore')}~{digest}"


def _coded(char: str) -> str:
    return "".join(f"%{byte:02X}" for byte in char.encode(errors="surrogatepass"))
