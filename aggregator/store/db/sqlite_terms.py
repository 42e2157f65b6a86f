"""Phrase search with SQLite's FTS5, which reads every text that has all of a phrase's terms.

For 这个是 that is most texts. So two common characters side by side have a term between them for
the pair, which far fewer texts have.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from aggregator.store.db.driver import Scope, Statement
from aggregator.text.memo import Memo
from aggregator.text.search_terms import COMMON

_COMMON_RUN = re.compile(f"({COMMON} {COMMON}(?<= ...)(?: {COMMON})*+)")
_IMPLIED = re.compile(f"^ .(?= {COMMON}{COMMON} )|(?<= {COMMON}{COMMON} ). $")
_PAIRED = Memo(lambda run: "".join(f"{a} {a}{b} " for a, b in pairwise(run[::2])) + run[-1])


def with_pairs(row: str) -> str:
    if row.isascii():
        return row
    pieces = _COMMON_RUN.split(row)
    pieces[1::2] = map(_PAIRED.__getitem__, pieces[1::2])
    return "".join(pieces)


def matching(scope: Scope, needles: Sequence[Sequence[str]]) -> Statement:
    """Those with a phrase of each needle."""
    query = " AND ".join(f"({' OR '.join(map(_quoted, needle))})" for needle in needles)
    return f"SELECT rowid AS entry FROM search_{scope} WHERE search_{scope} MATCH ?", [query]


def _quoted(phrase: str) -> str:
    """Without the characters at its ends that a pair stands for."""
    terms = _IMPLIED.sub("", with_pairs(f" {phrase} "))
    return f'"{terms}"'
