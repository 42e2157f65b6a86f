from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler

from aggregator import config
from aggregator.pipelines import fields
from aggregator.text.analyzer import Analyzer
from aggregator.text.words import Tokenizer


class KeywordsPipeline:
    """`words` and `title` to `keywords`, `title_words` and `language`."""

    def __init__(self, analyzer: Analyzer | None = None) -> None:
        self.analyzer = analyzer or Analyzer(Tokenizer())

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(config.shared_analyzer(crawler))

    def process_item(self, item: Any) -> Any:
        adapter = ItemAdapter(item)
        analysis = self.analyzer.analyze(
            fields.string(adapter, "title"), fields.text(adapter), adapter.get("words")
        )
        fields.offer(
            adapter,
            language=adapter.get("language") or analysis.language,
            keywords=analysis.keywords,
            title_words=analysis.title_words,
        )
        return item
