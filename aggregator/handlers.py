"""The download handlers of our spiders."""

import time

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.http import HtmlResponse, Response

from aggregator.net.messages import FetchError, Query
from aggregator.spiders.base import GuardedSpider
from aggregator.urls import parse_url


class StartHandler(BaseDownloadHandler):
    """Answers the one request that sets a spider going, without the network."""

    async def download_request(self, request: Request) -> Response:
        return Response(request.url)


class GuardedDownloadHandler(BaseDownloadHandler):
    """Connects only where the spider's address guard permits, and cuts a long body short."""

    lazy = True

    async def download_request(self, request: Request) -> Response:
        spider = self.crawler.spider
        assert isinstance(spider, GuardedSpider)
        url = parse_url(request.url)
        if url is None:
            raise FetchError("not a web address")
        headers = {
            name.decode(): values[-1].decode("utf-8", "replace")
            for name, values in request.headers.items()
            if values
        }
        query = Query(
            url, request.method, headers, request.body, request.meta.get("download_maxsize")
        )
        started = time.monotonic()
        reply = await spider.client.send(query, request.meta.get("proxy"))
        request.meta["download_latency"] = time.monotonic() - started
        return HtmlResponse(
            request.url,
            status=reply.status,
            headers={
                name: value.encode("utf-8", "surrogateescape").split(b"\n")
                for name, value in reply.headers.items()
            },
            body=reply.body,
            flags=["truncated"] if reply.truncated else [],
        )
