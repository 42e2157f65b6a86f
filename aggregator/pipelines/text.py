"""Markup to text, text to words, and words to keywords.

In a large crawl, the last two await the spider's helper process. A subclass never does: it may
have an analyzer of its own, and expects an item from `super().process_item`.
"""

from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler

from aggregator import config, items
from aggregator.crawl.helper import HelperProcess
from aggregator.spiders.base import GuardedSpider
from aggregator.text.analyzer import Analysis, Analyzer
from aggregator.text.document import Content
from aggregator.text.words import Tokenizer


class StripPipeline:
    """`html` to `title`, `description` and `text`."""

    def process_item(self, item: Any) -> Any:
        adapter = ItemAdapter(item)
        if document := items.document(adapter):
            items.offer(
                adapter,
                title=adapter.get("title") or document.title,
                description=adapter.get("description") or document.description,
                text=document.text,
            )
        return item


class TokenizePipeline:
    """`text` to `words`."""

    _helper: HelperProcess | None = None

    def __init__(self, tokenizer: Tokenizer | None = None) -> None:
        self.tokenizer = tokenizer or Tokenizer()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipeline = cls(config.shared_analyzer(crawler).tokenizer)
        if cls is TokenizePipeline and isinstance(crawler.spider, GuardedSpider):
            pipeline._helper = crawler.spider.helper
        return pipeline

    def process_item(self, item: Any) -> Any:
        adapter = ItemAdapter(item)
        if self._helper:
            return self._process_with(self._helper, adapter)
        items.offer(adapter, words=self.tokenizer.words(items.content(adapter)))
        return item

    async def _process_with(self, helper: HelperProcess, adapter: ItemAdapter) -> Any:
        items.offer(adapter, words=await helper.call(Analyzer.words, items.content(adapter)))
        return adapter.item


class KeywordsPipeline:
    """`words` and `title` to `keywords`, `title_words` and `language`."""

    _helper: HelperProcess | None = None

    def __init__(self, analyzer: Analyzer | None = None) -> None:
        self.analyzer = analyzer or Analyzer(Tokenizer())

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipeline = cls(config.shared_analyzer(crawler))
        if cls is KeywordsPipeline and isinstance(crawler.spider, GuardedSpider):
            pipeline._helper = crawler.spider.helper
        return pipeline

    def process_item(self, item: Any) -> Any:
        adapter = ItemAdapter(item)
        if self._helper:
            return self._process_with(self._helper, adapter)
        return _with_analysis(adapter, self.analyzer.analyze(*_to_analyze(adapter)))

    async def _process_with(self, helper: HelperProcess, adapter: ItemAdapter) -> Any:
        return _with_analysis(adapter, await helper.call(Analyzer.analyze, *_to_analyze(adapter)))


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
    )
    return adapter.item
