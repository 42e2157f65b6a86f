"""The spider that one would write by hand for the list of `benchmarks.plan`."""

from collections.abc import AsyncIterator, Iterator
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response


class PlainSpider(Spider):
    name = "plain"
    url: str

    async def start(self) -> AsyncIterator[Request]:
        yield Request(self.url)

    def parse(self, response: Response, **_: Any) -> Iterator[Any]:
        for row in response.css("li.item"):
            yield {
                "title": row.css("a.title::text").get(),
                "link": response.urljoin(row.css("a.title::attr(href)").get("")),
                "seller": row.css("span.seller::text").get(),
                "price": float(row.css("span.price::text").get("")),
            }
        yield from response.follow_all(response.css("a[rel=next]::attr(href)").getall())
