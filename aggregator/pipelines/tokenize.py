from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler

from aggregator import config
from aggregator.pipelines import fields
from aggregator.text.words import Tokenizer


class TokenizePipeline:
    """`text` to `words`."""

    def __init__(self, tokenizer: Tokenizer | None = None) -> None:
        self.tokenizer = tokenizer or Tokenizer()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(config.shared_analyzer(crawler).tokenizer)

    def process_item(self, item: Any) -> Any:
        adapter = ItemAdapter(item)
        fields.offer(adapter, words=self.tokenizer.words(fields.text(adapter)))
        return item
