"""Whether the rows that a page shows are those of a list in JSON."""

from collections.abc import Iterable, Sequence
from typing import Any

from aggregator.learning.fields.trimming import squashed
from aggregator.learning.json_data.paths import PathPattern, cells

_MOST_ROWS = 200
_MOST_JSON_ROWS = 2000
_SHORTEST_NUMBER = 4


class RenderedRows:
    def __init__(self, rows: Sequence[dict[str, Any]]) -> None:
        self._texts = [
            "\n".join(squashed(str(value)) for _, value in cells(row)) for row in rows[:_MOST_ROWS]
        ]

    def share_from(self, rows: Iterable[Any]) -> float:
        """The share of the page's rows that each show a value of their own from one column.

        A list of categories gives little, as many rows show the same one.
        """
        columns: dict[PathPattern, set[str]] = {}
        for row in list(rows)[:_MOST_JSON_ROWS]:
            for path, value in cells(row):
                text = squashed(str(value))
                if len(text) >= (_SHORTEST_NUMBER if text.isascii() else 2):
                    columns.setdefault(path, set()).add(text)
        return max(map(self._share, columns.values()), default=0)

    def _share(self, values: set[str]) -> float:
        whole = "\n".join(self._texts)
        present = sorted((value for value in values if value in whole), key=len, reverse=True)
        found = {next((value for value in present if value in text), "") for text in self._texts}
        return len(found - {""}) / max(len(set(self._texts)), 1)
