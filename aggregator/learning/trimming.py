"""Cutting a value out of a longer text: 后端 from 角色：后端."""

import re
from collections.abc import Sequence

_MOST_CONTEXT = 30
_NUMBER = r"\d+(?:[.,]\d+)*"


def trimming_pattern(value: str, text: str, others: Sequence[str]) -> str | None:
    """A pattern that gives `value` from `text`, and fits most `others`."""
    typed = r"\s*".join(map(re.escape, "".join(value.split())))
    apart = re.search(rf"(?<!\d)(?<!\d[.,]){typed}(?![.,]?\d)", text, re.IGNORECASE)
    found = apart or re.search(typed, text, re.IGNORECASE)
    if not found:
        return None
    before, after = text[: found.start()].strip(), text[found.end() :].strip()
    starts = [_loosely(before[-size:]) for size in (_MOST_CONTEXT, 3, 1)] if before else ["^"]
    ends = [_loosely(after[:size]) for size in (_MOST_CONTEXT, 3, 1)] if after else ["$"]
    # Without its space, a number beside the value would take some of the value's digits.
    if re.search(r"\d\s+$", text[: found.start()]):
        starts = [rf"{start}\s" for start in starts]
    if re.match(r"\s+\d", text[found.end() :]):
        ends = [rf"\s{end}" for end in ends]
    patterns = [rf"{start}\s*(.+?)\s*{end}" for start in starts for end in ends]
    if re.search(r"\d", value):
        shape = _NUMBER if re.fullmatch(r"[\d,]+(?:\.\d+)?", found[0]) else _loosely(found[0])
        # Of those that fit as many rows the first wins, and a bare shape may fit another number.
        patterns[1:1] = [
            rf"{start}({shape}){end}"
            for start in [*(rf"{start}\s*" for start in starts), ""]
            for end in [*(rf"\s*{end}" for end in ends), ""]
        ]
    fits = {
        pattern: sum(bool(re.search(pattern, other)) for other in others)
        for pattern in patterns
        if (match := re.search(pattern, text)) and match[1] == found[0]
    }
    best = max(fits, key=fits.__getitem__, default=None)
    return best if best and 2 * fits[best] > len(others) else None


def _loosely(text: str) -> str:
    """Any number may stand for a number, and any spacing for a space."""
    parts = re.findall(r"\d+|\s+|.", text)
    return "".join(
        r"\d+" if part.isdecimal() else r"\s*" if part.isspace() else re.escape(part)
        for part in parts
    )
