"""Any word to a file name that is safe, and its own, on Linux, macOS and Windows."""

import hashlib
import re
import unicodedata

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
