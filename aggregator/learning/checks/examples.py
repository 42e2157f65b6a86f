"""Checking that a plan gives back the values that were typed."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from aggregator.errors import Message
from aggregator.learning.checks.findings import Finding, Row, excerpt, is_blank
from aggregator.learning.examples import list_members, plain_location
from aggregator.learning.fields.trimming import squashed
from aggregator.seeker.dates import only_date
from aggregator.seeker.numbers import first_number
from aggregator.seeker.source import Source
from aggregator.urls import parse_typed_url


def example_findings(
    rows: Sequence[Row], examples: Mapping[str, str], source: Source
) -> Iterator[Finding]:
    """One row must give back all that was typed, but for a badge that only other rows have."""

    def fits(row: Row) -> dict[str, tuple[bool, bool]]:
        return {name: _fit(typed, row.get(name), source) for name, typed in examples.items()}

    best = max(rows, key=lambda row: sorted(fits(row).values()))
    for name, (is_within, is_whole) in fits(best).items():
        is_badge = is_blank(best.get(name)) and any(all(fits(row)[name]) for row in rows)
        if not (is_whole or is_badge):
            message = Message(
                "“{field}” gives “{value}” where you typed “{typed}”.",
                field=name,
                value=excerpt("" if is_blank(best.get(name)) else best[name]),
                typed=excerpt(examples[name]),
            )
            yield Finding("example_differs", message, name, is_wrong=not is_within)


def _fit(typed: str, value: Any, source: Source) -> tuple[bool, bool]:
    """Whether the value holds what was typed, and whether it is no more than that."""
    if isinstance(value, list):
        members = list_members(typed)
        if members and {*map(squashed, members)} <= {squashed(str(one)) for one in value}:
            return True, True
        fits = [_fit(typed, one, source) for one in [*value, " ".join(map(str, value))]]
        return max(fits)
    if value is None:
        return False, False
    wanted, given = squashed(typed), squashed(str(value))
    is_whole = (
        wanted == given
        or value in (first_number(typed, source.language), only_date(typed))
        or _is_same_address(typed, str(value), source)
    )
    return is_whole or wanted in given, is_whole


def _is_same_address(typed: str, value: str, source: Source) -> bool:
    """But for the host, which a saved page may not know."""
    if "://" not in value:
        return False
    given, *meant = (
        url and plain_location(url)
        for url in (source.resolve(value), source.resolve(typed), parse_typed_url(typed))
    )
    return given is not None and given in meant
