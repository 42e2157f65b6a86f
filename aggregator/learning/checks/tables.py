"""Saying where a table's markup left it to a guess which lines are its rows."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from aggregator.errors import Message
from aggregator.learning.checks.findings import Finding, excerpt
from aggregator.learning.checks.totals import likely_total
from aggregator.seeker.harvest import Step
from aggregator.seeker.tables import Line, Table, find_tables


def table_findings(step: Step) -> Iterator[Finding]:
    """For a track whose fields name columns. Any other takes every line."""
    columns = [one.column for one in step.track.fields.values() if one.column is not None]
    if not columns:
        return
    tables = [
        table
        for table in find_tables(step.found, columns)
        if table.records and any(table.place(column) is not None for column in columns)
    ]
    if len(tables) > 1:
        message = Message(
            "The rows come from {count} tables. Are they one list? The second begins “{text}”.",
            count=len(tables),
            text=_quoted(tables[1].records[0]),
        )
        yield Finding("several_tables", message)
    if tables and _may_begin_with_headings(tables[0]):
        message = Message(
            "The first row may be the table's headings: “{text}”. If so, use them as field names.",
            text=_quoted(tables[0].records[0]),
        )
        yield Finding("headings_as_row", message)
    if skipped := [line for table in tables for line in _skipped(table)]:
        message = Message(
            "Lines taken for subheadings or totals are left out: {count}, such as “{text}”.",
            count=len(skipped),
            text=_quoted(skipped[0]),
        )
        yield Finding("lines_left_out", message)
    if total := next(filter(None, map(likely_total, tables)), None):
        message = Message(
            "This row looks like a total of the others, and is kept as a row: “{text}”.",
            text=_quoted(total),
        )
        yield Finding("total_as_row", message)


def _may_begin_with_headings(table: Table) -> bool:
    first = table.records[0]
    has_link = first.row.node.find(".//a") is not None
    return not (table.header or has_link or re.search(r"\d", "".join(first.texts.values())))


def _skipped(table: Table) -> list[Line]:
    """Those between its rows, in `td`. At an end they are as good as always what they seem."""
    records = set(table.records)
    to_the_last = list(dropwhile(lambda line: line not in records, reversed(table.body)))
    between = dropwhile(lambda line: line not in records, reversed(to_the_last))
    return [one for one in between if one not in records and one.row.node.find("td") is not None]


def _quoted(line: Line) -> str:
    return excerpt(", ".join(dict.fromkeys(filter(None, line.texts.values()))))
