"""The names that a site gives its own topics: the text of its tag and category links."""

import re
from collections.abc import Iterator

_SEPARATORS = re.compile(r"\s*[\n,，、|;]\s*|\s+[/>·]\s+|\s+#")
_COUNT = re.compile(r"(?:\s*[(\[]\s*\d+\s*[)\]]|\s+\d+\s*(?:篇|posts?)?)$")
_ORNAMENT = re.compile(r"^(?:(?!\.net)[\W_])+|(?:(?![+#)])[\W_])+$", re.IGNORECASE)
_DATE = re.compile(r"[\d\W]*\d\s*(?:[年月日][\d\W]*)*")
_LONGEST_BYTES = 30  # ten Chinese characters
_MOST_WORDS = 3


def label_names(text: str) -> Iterator[str]:
    for part in _SEPARATORS.split(text):
        if len(part) > 2 * _LONGEST_BYTES:
            continue
        name = _ORNAMENT.sub("", _COUNT.sub("", part))
        is_short = len(name.encode()) <= _LONGEST_BYTES and name.count(" ") < _MOST_WORDS
        if len(name) > 1 and is_short and not _DATE.fullmatch(name):
            yield name
