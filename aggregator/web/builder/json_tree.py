"""JSON as an HTML tree, in which each value has its number and its path."""

import json
from html import escape
from typing import Any

from aggregator.learning.json_data.paths import JsonPath, walk

TREE_STYLE = """
body { margin: 1rem; font: 14px/1.6 ui-monospace, monospace; overflow-wrap: anywhere }
ul { margin: 0; padding-left: 1.4em; border-left: 1px solid #ddd; list-style: none }
b { color: #6d655a; font-weight: 400 }
span { color: #1d5aa6; white-space: pre-wrap }
"""


def json_paths(data: Any) -> list[JsonPath]:
    """The path of each value, by its number."""
    return [path for path, _ in walk(data)]


def json_tree(data: Any) -> str:
    parts, depth = [], -1
    for number, (path, value) in enumerate(walk(data)):
        parts.append("<ul>" if len(path) > depth else "</li>" + "</ul></li>" * (depth - len(path)))
        depth = len(path)
        key = f"<b>{escape(str(path[-1]))}:</b> " if path else ""
        place = f'data-n="{number}" data-path="{escape(json.dumps(path))}"'
        parts.append(f"<li {place}>{key}<span>{escape(_shown(value))}</span>")
    return "".join(parts) + "</li></ul>" * (depth + 1)


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return "{…}" if value else "{}"
    if isinstance(value, list):
        return f"[{len(value)}]"
    return value if isinstance(value, str) and value.strip() else json.dumps(value)
