"""What our spiders add to Scrapy's downloader: a middleware and a download handler."""

import time
from functools import cached_property
from pathlib import Path
from typing import Self
from urllib.request import getproxies

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Headers, HtmlResponse, Response
from scrapy.responsetypes import responsetypes
from scrapy.settings import SETTINGS_PRIORITIES

from aggregator import limits
from aggregator.net.messages import FetchError, Query, Refused, Reply
from aggregator.net.proxies import proxy_for
from aggregator.spiders.base import START_URL, GuardedSpider
from aggregator.spiders.messages import MUST_BE_WHOLE, PAGE_URL, REPLY, SAVE_TO
from aggregator.urls import parse_url


class GuardMiddleware:
    """Answers the request that sets a spider going, and holds other components to robots.txt."""

    def __init__(self, spider: GuardedSpider) -> None:
        self._spider = spider
        self._is_throttled = spider.settings.getbool("AUTOTHROTTLE_ENABLED")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        assert isinstance(crawler.spider, GuardedSpider)
        return cls(crawler.spider)

    async def process_request(self, request: Request) -> Response | None:
        if request.url == START_URL:
            return Response(request.url)
        meta = request.meta
        if not self._is_throttled:  # Scrapy would keep a slot for every host, for minutes
            meta.setdefault("download_slot", self._spider.name)
        if request.url == meta.get(PAGE_URL) or meta.get("dont_obey_robotstxt"):
            return None
        if (url := parse_url(request.url)) and url.path != "/robots.txt":
            try:
                await self._spider.fetcher.check_robots(url)
            except Refused as error:
                raise IgnoreRequest(str(error)) from None
        return None


class GuardedDownloadHandler(BaseDownloadHandler):
    """Connects only where the spider's address guard permits.

    A long page is cut short. A file, which is what any other component asks for, is whole or fails.
    """

    lazy = True

    async def download_request(self, request: Request) -> Response:
        spider, meta = self.crawler.spider, request.meta
        assert isinstance(spider, GuardedSpider)

        async def download(query: Query) -> Reply:
            started = time.monotonic()
            proxy = meta.get("proxy")
            if "proxy" not in meta and self._has_proxy_for_all:
                proxy = proxy_for(query.url)
            reply = await spider.client.send(query, proxy)
            meta["download_latency"] = time.monotonic() - started
            return reply

        query = self._query(request)
        if PAGE_URL in meta:  # the fetcher has paced it already
            reply = meta[REPLY] = await download(query)
        elif (reply := await spider.fetcher.send(query, download)).truncated:
            too_large = f"larger than {query.max_bytes:,} bytes: raise DOWNLOAD_MAXSIZE"
            raise FetchError(reply.broken or too_large)
        if reply.truncated or reply.status in (206, 304):
            meta["dont_cache"] = True  # the cache would take it for whole
        headers = {
            name: value.encode("utf-8", "surrogateescape").split(b"\n")
            for name, value in reply.headers.items()
            if name != "content-encoding"  # the client has undone it
        }
        kind: type[Response] = HtmlResponse
        if PAGE_URL not in meta:
            kind = responsetypes.from_args(Headers(headers), request.url, body=reply.body)
        flags = ["truncated"] if reply.truncated else []
        return kind(request.url, status=reply.status, headers=headers, body=reply.body, flags=flags)

    @cached_property
    def _has_proxy_for_all(self) -> bool:
        """Whether ALL_PROXY is set, which Scrapy's proxy middleware overlooks."""
        return self.crawler.settings.getbool("HTTPPROXY_ENABLED") and "all" in getproxies()

    @cached_property
    def _has_users_maxsize(self) -> bool:
        priority = self.crawler.settings.getpriority("DOWNLOAD_MAXSIZE") or 0
        return priority > SETTINGS_PRIORITIES["spider"]

    def _query(self, request: Request) -> Query:
        url = parse_url(request.url)
        if url is None:
            raise FetchError("not a web address")
        headers = {
            name.decode().title(): values[-1].decode("utf-8", "surrogateescape")
            for name, values in request.headers.items()
            if values
        }
        is_file = PAGE_URL not in request.meta
        save_to = Path(request.meta[SAVE_TO]) if SAVE_TO in request.meta else None
        if (most := request.meta.get("download_maxsize")) is None:
            most = self.crawler.settings.getint("DOWNLOAD_MAXSIZE")
            if is_file and most == limits.PAGE_BYTES:  # our default, which is meant for pages
                most = limits.FILE_BYTES
            elif save_to and not self._has_users_maxsize:
                most = limits.SAVED_FILE_BYTES
        timeout = request.meta.get("download_timeout")
        is_cached = self.crawler.settings.getbool("HTTPCACHE_ENABLED")
        return Query(
            url,
            request.method,
            headers,
            request.body,
            max_bytes=most or 2**62,
            timeout=timeout,
            reads_media=is_file,
            must_be_whole=is_file or is_cached or MUST_BE_WHOLE in request.meta,
            save_to=save_to,
        )
