"""A plan's records as Markdown and CSV."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

from aggregator.export.markdown import escape, web_link
from aggregator.export.ownership import SIGNATURE
from aggregator.export.spreadsheet import Columns, cell_text, csv_lines, flat_row
from aggregator.urls import parse_url

Record = Mapping[str, Any]

# Most cells need no escaping, and this is quicker than finding that out by escaping them.
_is_plain = re.compile(r"[^\W_]++(?:[ ,/-][^\W_]++)*+").fullmatch
_is_plain_link = re.compile(
    r"https?://[a-z0-9.-]+(?::[0-9]+)?/[A-Za-z0-9./?=%_-]*[A-Za-z0-9/]"
).fullmatch


def as_csv(columns: Columns, records: Iterable[Record], *, heading: bool = True) -> Iterator[str]:
    rows = (flat_row(record) for record in records if "fields" in record)
    names = [name for name in columns if name != "nodes" or name in columns.fields]
    return csv_lines(names, rows, heading=heading)


def as_markdown(name: str, records: Iterable[Record]) -> Iterator[str]:
    yield f"# {escape(name)}\n"
    groups = groupby(records, lambda record: (record["record"], list(record.get("fields", ()))))
    for (label, columns), alike in groups:
        yield f"\n## {escape(label) or 'Harvest'}\n"
        if columns:
            yield "\n" + _table_row(map(escape, columns)) + _table_row("---" for _ in columns)
            yield from map(_row, alike)
        else:
            for record in alike:
                yield from _nodes(record)
    yield f"\n{SIGNATURE}"


def _table_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


def _row(record: Record) -> str:
    cells = list(map(_cell, record["fields"].values()))
    if record.get("error"):
        cells[-1] += f" ({escape(record['error'])})"
    if record.get("stale"):
        cells[-1] += f" (as of {escape(record['time'])})"
    return _table_row(cells)


def _cell(value: Any) -> str:
    if type(value) in (int, float) and value >= 0:
        return str(value)
    text = value if type(value) is str else cell_text(value)
    if text.isalnum() or _is_plain(text):
        return text
    if _is_plain_link(text):
        label = text.replace("_", "\\_").replace("://", "\\://").replace("www.", "www\\.")
        return f"[{label}]({text})"
    return escape(text) if " " in text else web_link(text, text)


def _nodes(record: Record) -> Iterator[str]:
    yield f"\nFrom {web_link(record['url'], record['url'])} at {record['time']}\n\n"
    if not record.get("nodes"):
        yield f"{escape(record.get('error') or '') or 'Nothing matched.'}\n"
    for node in record.get("nodes", ()):
        text = node["text"] or node["attrs"].get("alt") or f"<{node['tag']}>"
        href = node["attrs"].get("href") or node["attrs"].get("src")
        url = parse_url(href, record["url"]) if href else None
        yield f"- {web_link(text, str(url or ''))}\n"
    if record["keywords"]:
        yield f"\nKeywords: {escape(' · '.join(k['word'] for k in record['keywords']))}\n"
