"""Markup to text, text to words, and words to keywords.

In a large crawl, the last two await the spider's helper process. A subclass never does, nor one
that a user's pipeline wraps: it may have an analyzer of its own, and its caller expects an item.
"""

from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler

from aggregator import config, items
from aggregator.crawl.helped_analyzer import HelpedAnalyzer
from aggregator.spiders.base import GuardedSpider
from aggregator.text.analyzer import Analysis, Analyzer
from aggregator.text.document import Content
from aggregator.text.words import Tokenizer


class StripPipeline:
    """`html` to `title`, `description` and `text`."""

    def process_item(self, item: Any) -> Any:
        if (text := items.bare_text(item)) is not None:
            item["text"] = text
            return item
        adapter = items.adapt(item)
        if document := items.document(adapter):
            items.offer(
                adapter,
                title=adapter.get("title") or document.title,
                description=adapter.get("description") or document.description,
                text=document.text,
            )
        return item


class _AwaitsHelper:
    _crawler: Crawler | None = None
    _helper: HelpedAnalyzer | None = None

    def _in_crawl(self, crawler: Crawler) -> Self:
        self._crawler = crawler
        return self

    def open_spider(self) -> None:
        spider = self._crawler and self._crawler.spider
        if isinstance(spider, GuardedSpider) and type(self).__module__ == __name__:
            self._helper = spider.analyzer


class TokenizePipeline(_AwaitsHelper):
    """`text` to `words`."""

    def __init__(self, tokenizer: Tokenizer | None = None) -> None:
        self.tokenizer = tokenizer or Tokenizer()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(config.shared_analyzer(crawler).tokenizer)._in_crawl(crawler)

    def process_item(self, item: Any) -> Any:
        if type(self.tokenizer) is Tokenizer and (text := items.bare_text(item)):
            item["words"] = list(self.tokenizer.tokenize_body(text).words)
            return item
        adapter = items.adapt(item)
        if self._helper:
            return self._process_with(self._helper, adapter)
        items.offer(adapter, words=self.tokenizer.words(items.content(adapter)))
        return item

    async def _process_with(self, helper: HelpedAnalyzer, adapter: ItemAdapter) -> Any:
        words = await helper.words(items.string(adapter, "title"), items.content(adapter))
        items.offer(adapter, words=words)
        return adapter.item


class KeywordsPipeline(_AwaitsHelper):
    """`words` and `title` to `keywords`, `title_words`, `subjects` and `language`."""

    def __init__(self, analyzer: Analyzer | None = None) -> None:
        self.analyzer = analyzer or Analyzer(Tokenizer())

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(config.shared_analyzer(crawler))._in_crawl(crawler)

    def process_item(self, item: Any) -> Any:
        analyzer = self.analyzer
        is_ours = type(analyzer) is Analyzer and type(analyzer.tokenizer) is Tokenizer
        if is_ours and (text := items.bare_text(item)):
            if (words := item["words"]) is not None:
                item["words"] = words = list(words)
            item["keywords"] = analyzer.body_keywords(text, words)
            return item
        adapter = items.adapt(item)
        if self._helper:
            return self._process_with(self._helper, adapter)
        return _with_analysis(adapter, self.analyzer.analyze(*_to_analyze(adapter)))

    async def _process_with(self, helper: HelpedAnalyzer, adapter: ItemAdapter) -> Any:
        return _with_analysis(adapter, await helper.analyze(*_to_analyze(adapter)))


def _to_analyze(adapter: ItemAdapter) -> tuple[str, Content, list[str] | None]:
    if (words := adapter.get("words")) is not None:
        adapter["words"] = words = list(words)  # a generator can be read only once
    return items.string(adapter, "title"), items.content(adapter), words


def _with_analysis(adapter: ItemAdapter, analysis: Analysis) -> Any:
    items.offer(
        adapter,
        language=adapter.get("language") or analysis.language,
        keywords=analysis.keywords,
        title_words=analysis.title_words,
        subjects=analysis.subjects,
    )
    return adapter.item
