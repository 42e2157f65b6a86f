"""The ids in a full-text index. Sites are in the order found, and posts newest first.

So a search can stop at its last result, however many more match.
"""

from datetime import date

_PLACE_BITS, _SITE_BITS, _AGE_BITS = 10, 36, 17
SITE_SHIFT = _PLACE_BITS
AGE_SHIFT = _PLACE_BITS + _SITE_BITS
SITE_OF_ENTRY = f"((entry >> {SITE_SHIFT}) & {(1 << _SITE_BITS) - 1})"
"""As SQL."""

_UNDATED = (1 << _AGE_BITS) - 1
_LAST_DAY = date(1900, 1, 1).toordinal() + _UNDATED  # in 2258


def site_entry(site: int) -> int:
    return site << SITE_SHIFT


def post_entry(site: int, place: int, day: str | None) -> int:
    age = _LAST_DAY - date.fromisoformat(day).toordinal() if day else _UNDATED
    return min(max(age, 0), _UNDATED) << AGE_SHIFT | site_entry(site) | place


def site_of(entry: int) -> int:
    return entry >> SITE_SHIFT & (1 << _SITE_BITS) - 1


def place_of(entry: int) -> int:
    return entry & (1 << _PLACE_BITS) - 1
