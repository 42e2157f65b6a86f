"""Phrase search with PostgreSQL's GIN, which finds the rows that have given keys, in no order.

A tsvector would forget where a term stands after its first 256 times. So an entry's keys are its
terms and each two neighbours, and a longer phrase is then looked for in its text. Three of the
commonest characters are a key too, since far more texts have their pairs than all three.

Its other keys say which blocks of ids it is in, so that matches can be read a range at a time.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from aggregator.store.db.driver import Scope, Statement
from aggregator.store.db.entries import AGE_SHIFT, SITE_SHIFT
from aggregator.text.search_terms import COMMON

_COMMON_TRIPLE = re.compile(f" (?=({COMMON} {COMMON} {COMMON}) )")
# The smallest block has 512 sites, or the posts of a day.
_BLOCK_SHIFTS: dict[Scope, int] = {
    "head": SITE_SHIFT + 9,
    "whole": SITE_SHIFT + 9,
    "posts": AGE_SHIFT,
}
_GROWTH = 4
_BLOCK_SIZES = [_GROWTH**level for level in range(6)]
_HAS_A_KEY = "keys && string_to_array(?, ',')"
# Not strpos, which takes longer to count the characters before a phrase than to find it.
_HAS_A_PHRASE = "octet_length(split_part(terms, ?, 1)) < octet_length(terms)"


def keys_of(scope: Scope, entry: int, row: str) -> str:
    """With commas between them."""
    terms, block = row.split(), entry >> _BLOCK_SHIFTS[scope]
    blocks = (_block_key(size, block) for size in _BLOCK_SIZES)
    return ",".join({*terms, *_pairs(terms), *_COMMON_TRIPLE.findall(row), *blocks})


def matching(scope: Scope, needles: Sequence[Sequence[str]]) -> Statement:
    """Those with a phrase of each needle."""
    return _matching(scope, needles, [], start=0, order="")


def matching_by_range(
    scope: Scope, needles: Sequence[Sequence[str]], first: int, last: int
) -> Iterator[Statement]:
    """The same, in ever longer ranges of the ids from `first` to `last`."""
    shift = _BLOCK_SHIFTS[scope]
    start = first >> shift
    for size in _BLOCK_SIZES:
        end = (start // (size * _GROWTH) + 1) * size * _GROWTH
        if end > last >> shift:
            break
        blocks = [_block_key(size, block) for block in range(start, end, size)]
        yield _matching(scope, needles, blocks, max(start << shift, first))
        start = end
    yield _matching(scope, needles, [], max(start << shift, first))


def _matching(
    scope: Scope,
    needles: Sequence[Sequence[str]],
    blocks: list[str],
    start: int,
    order: str = "ORDER BY entry",
) -> Statement:
    # Only conditions of the form `_HAS_A_KEY` are sure to be answered by one look into the index.
    choices = [",".join(blocks)] if blocks else []
    checks, phrases = ["true"], []
    for needle in needles:
        keys = list(map(_keys_of_phrase, needle))
        most = max(map(len, keys))
        choices += [",".join(some[nth % len(some)] for some in keys) for nth in range(most)]
        if most > 1:
            checks.append(f"({' OR '.join([_HAS_A_PHRASE] * len(needle))})")
            phrases += [f" {phrase} " for phrase in needle]
    # The sum keeps the planner from reading every row in order. OFFSET, with the order said at each
    # step, keeps it from checking texts that come after the last result.
    likely = (
        f"SELECT id + 0 AS entry, terms FROM terms_{scope}"
        f" WHERE {' AND '.join([_HAS_A_KEY] * len(choices))}"
        f" AND id + 0 >= {start:d} {order} OFFSET 0"
    )
    if phrases:  # or a long text is fetched anew for each
        likely = f"SELECT entry, terms || '' AS terms FROM ({likely}) AS unread {order} OFFSET 0"
    query = f"SELECT entry FROM ({likely}) AS likely WHERE {' AND '.join(checks)}"
    return query, [*choices, *phrases]


def _keys_of_phrase(phrase: str) -> list[str]:
    """Those that every text with it has. If there is one, it is the phrase itself."""
    triples = _COMMON_TRIPLE.findall(f" {phrase} ")
    terms = phrase.split()
    return [phrase] if len(terms) == 1 or phrase in triples else [*triples, *_pairs(terms)]


def _pairs(terms: Sequence[str]) -> Iterator[str]:
    return map(" ".join, pairwise(terms))


def _block_key(size: int, block: int) -> str:
    return f"@{size}:{block // size}"
