"""Words and topics from the helper process, in one trip where that gives the same."""

from collections.abc import Hashable

from aggregator.crawl.helper import HelperProcess
from aggregator.text.analyzer import Analysis, Analyzer
from aggregator.text.document import Content

_MOST_KEPT = 200  # twice the items that are in the pipelines at once


class HelpedAnalyzer:
    """Ranks a text as soon as it is cut, and keeps that in case no pipeline changes anything."""

    def __init__(self, helper: HelperProcess) -> None:
        self._helper = helper
        self._ranked: dict[Hashable, tuple[list[str], Analysis]] = {}
        self._ranks_ahead = True

    async def words(self, title: str, content: Content) -> list[str]:
        if not self._ranks_ahead:
            return await self._helper.call(Analyzer.words, content)
        lines, analysis = await self._helper.call(_cut_and_rank, title, content)
        words = lines.split("\n") if lines else []
        self._ranked[_key(title, content)] = words, analysis
        if len(self._ranked) > _MOST_KEPT:  # nobody asks for them
            self._stop_ranking_ahead()
        return words.copy()

    async def analyze(self, title: str, content: Content, words: list[str] | None) -> Analysis:
        if ranked := self._ranked.pop(_key(title, content), None):
            if ranked[0] == words:
                return ranked[1]
            self._stop_ranking_ahead()
        return await self._helper.call(Analyzer.analyze, title, content, words)

    def _stop_ranking_ahead(self) -> None:
        self._ranks_ahead = False
        self._ranked.clear()


def _key(title: str, content: Content) -> Hashable:
    return title, content if isinstance(content, str) else tuple(map(tuple, content))


def _cut_and_rank(analyzer: Analyzer, title: str, content: Content) -> tuple[str, Analysis]:
    """The words come a line each, since one string is sent far quicker than a thousand."""
    return "\n".join(analyzer.words(content)), analyzer.analyze(title, content)
