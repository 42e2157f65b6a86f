"""An extra worker. It reads the first one's settings from its input, and ends when that does.

Its output has a JSON array a line:
  ["begun", domain, site id, fetched_at, is_revisit]  a site enters the pipelines
  ["ended", domain, item or null]                     it has left them
  ["counts", counts]                                  last of all
"""

import json
import os
import pickle
import signal
import sys
import threading
import time
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings

from aggregator.items import json_value
from aggregator.models.outcomes import Claim
from aggregator.signals import site_read


class _Reporter:
    def __init__(self) -> None:
        self._output = os.fdopen(os.dup(sys.stdout.fileno()), "w")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a user's pipeline may print

    def follow(self, crawler: Crawler) -> None:
        crawler.signals.connect(self._begun, site_read)
        crawler.signals.connect(self._scraped, signals.item_scraped)
        crawler.signals.connect(self._left_out, signals.item_dropped)
        crawler.signals.connect(self._left_out, signals.item_error)

    def tell(self, *message: Any) -> None:
        with suppress(OSError):  # the first process has gone
            print(json.dumps(message, default=json_value), file=self._output, flush=True)

    def _begun(self, item: dict[str, Any], claim: Claim) -> None:
        self.tell("begun", claim.domain, claim.id, item["fetched_at"], claim.is_revisit)

    def _scraped(self, item: Any) -> None:
        self.tell("ended", str(ItemAdapter(item).get("domain")), item)

    def _left_out(self, item: Any) -> None:
        self.tell("ended", str(ItemAdapter(item).get("domain")), None)


def _stop_with_input(crawler: Crawler) -> None:
    os.read(sys.stdin.fileno(), 1)
    while not (crawler.crawling and getattr(crawler.spider, "frontier", None)):
        time.sleep(0.05)
    signal.raise_signal(signal.SIGTERM)


def _work() -> None:
    reporter = _Reporter()
    settings, arguments = pickle.load(sys.stdin.buffer)
    # As if typed, or the spider's own settings would win over the user's.
    process = AsyncCrawlerProcess(Settings(settings, priority="cmdline"))
    crawler = process.create_crawler("domains")
    reporter.follow(crawler)
    threading.Thread(target=_stop_with_input, args=(crawler,), daemon=True).start()
    process.crawl(crawler, **arguments)
    process.start()
    spider: Any = crawler.spider
    if spider and spider.frontier:
        reporter.tell("counts", asdict(spider.frontier.recorder.counts))
    sys.stdout.flush()
    os._exit(bool(process.bootstrap_failed or spider.failure))


if __name__ == "__main__":
    _work()
