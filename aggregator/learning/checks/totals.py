"""Noticing a table's total under a label that could as well name a row, such as World."""

import re
from collections import Counter
from math import isclose

from aggregator.seeker.numbers import first_number
from aggregator.seeker.tables import Line, Table

Amounts = dict[Line, float]

_WHOLE = re.compile(
    r"(?:全[国國球省市县区部体]|世界|[总總]体|world(?:wide)?|global|national|nationwide|overall)"
    r"(?: ?(?:totals?|[合总總][计計]))?|all(?: \w+)?",
    re.IGNORECASE,
)
_ROUNDING = 0.005
_SMALLEST_TELLING_SUM = 20


def likely_total(table: Table) -> Line | None:
    """A row that is the sum of the others, or is named for the whole and tops them all."""
    lines = table.records
    if len(lines) < 3:
        return None
    columns = [found for place in table.names.values() if (found := _amounts(lines, place))]
    sums = Counter(line for amounts in columns for line in _sums(amounts))
    for line, count in sums.most_common():
        is_at_an_end = line in (lines[0], lines[-1])
        # In a wide table, some row or other adds up by chance.
        if 2 * count > len(columns) or (is_at_an_end and (count > 1 or len(columns) < 5)):
            return line
    # The others don't add up if they are only the top ten, or have subtotals among them.
    greatest = (max(amounts, key=amounts.__getitem__) for amounts in columns)
    return next(filter(_is_named_for_the_whole, greatest), None)


def _amounts(lines: list[Line], place: int) -> Amounts:
    """Empty unless the column is one of figures."""
    found = {
        line: number
        for line in lines
        if (cell := line.slots.get(place)) and (number := first_number(cell.text)) is not None
    }
    return found if 2 * len(found) > len(lines) else {}


def _sums(amounts: Amounts) -> list[Line]:
    """1 + 2 = 3 tells nothing, and nor does one figure that equals another."""
    whole, count = sum(amounts.values()), sum(map(bool, amounts.values()))
    if count < 3:
        return []
    return [
        line
        for line, amount in amounts.items()
        if count > 4 or abs(amount) >= _SMALLEST_TELLING_SUM or amount % 1
        if amount and isclose(amount, whole - amount, rel_tol=_ROUNDING)
    ]


def _is_named_for_the_whole(line: Line) -> bool:
    return any(map(_WHOLE.fullmatch, list(line.texts.values())[:2]))
