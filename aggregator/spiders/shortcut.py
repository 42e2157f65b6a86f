"""Downloading past Scrapy's engine, for as long as nobody could tell the difference."""

import logging
from dataclasses import replace
from urllib.request import getproxies

from pydispatch.dispatcher import getAllReceivers, liveReceivers
from scrapy import signals
from scrapy.core.downloader import Downloader
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.stats import get_status_size
from scrapy.extensions.corestats import CoreStats
from scrapy.utils.python import global_object_name

from aggregator import settings as defaults
from aggregator.net.client import HttpClient
from aggregator.net.messages import Query, Reply

# For a page, these add headers and count, or else do nothing.
_USUAL_MIDDLEWARES = {
    "aggregator.handlers.GuardMiddleware",
    "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware",
    "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware",
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware",
    "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware",
    "scrapy.downloadermiddlewares.stats.DownloaderStats",
}
_SIGNALS = (
    signals.request_reached_downloader,
    signals.request_left_downloader,
    signals.response_downloaded,
    signals.response_received,
)


class Shortcut:
    """Sends and counts a page's request as the engine would, which takes as long as the rest."""

    def __init__(self, crawler: Crawler, client: HttpClient) -> None:
        self._crawler, self._client = crawler, client
        self._is_plain = _is_plain(crawler)
        self._max_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE") or 2**62
        given = crawler.settings.getdict("DEFAULT_REQUEST_HEADERS")
        self._headers = {name.title(): value for name, value in given.items()}
        self._headers.setdefault("User-Agent", crawler.settings["USER_AGENT"])
        if not all(isinstance(part, str) for header in self._headers.items() for part in header):
            self._is_plain = False

    def takes(self, query: Query) -> bool:
        """Whether the query is for a page, and nobody listens for its signals."""
        if not self._is_plain or query.save_to:
            return False
        for signal in _SIGNALS:
            for receiver in liveReceivers(getAllReceivers(self._crawler.signals.sender, signal)):
                if type(getattr(receiver, "__self__", None)) is not CoreStats:
                    return False
        return True

    async def download(self, query: Query) -> Reply:
        query = Query(
            query.url,
            query.method.upper(),
            self._headers | {name.title(): value for name, value in query.headers.items()},
            query.body,
            query.max_bytes or self._max_bytes,
            must_be_whole=query.must_be_whole,
        )
        count = self._crawler.stats.inc_value
        count("downloader/request_count")
        count(f"downloader/request_method_count/{query.method}")
        count("downloader/request_bytes", _request_size(query))
        try:
            reply = await self._client.send(query)
        except Exception as error:
            count("downloader/exception_count")
            count(f"downloader/exception_type_count/{global_object_name(type(error))}")
            raise
        if "content-encoding" in reply.headers:  # the client has undone it
            headers = dict(reply.headers)
            del headers["content-encoding"]
            reply = replace(reply, headers=headers)
        count("downloader/response_count")
        count(f"downloader/response_status_count/{reply.status}")
        count("downloader/response_bytes", _response_size(reply))
        count("response_received_count")
        return reply


def _is_plain(crawler: Crawler) -> bool:
    """Whether the downloader has only its usual parts, no proxy, and no log of each page."""
    settings, downloader = crawler.settings, crawler.engine.downloader
    return (
        type(downloader) is Downloader
        and {global_object_name(type(part)) for part in downloader.middleware.middlewares}
        == _USUAL_MIDDLEWARES
        and not getproxies().keys() & {"http", "https", "all"}
        and settings["LOG_FORMATTER"] == defaults.LOG_FORMATTER
        and all(handler.level > logging.DEBUG for handler in logging.root.handlers)
    )


def _request_size(query: Query) -> int:
    head = f"{query.method} {query.url.location} HTTP/1.1\r\nHost: {query.url.host}\r\n\r\n"
    return len(head) + _headers_size(query) + len(query.body)


def _response_size(reply: Reply) -> int:
    return get_status_size(reply.status) + _headers_size(reply) + len("\r\n") + len(reply.body)


def _headers_size(message: Query | Reply) -> int:
    headers = message.headers
    return len("".join([*headers, *headers.values()])) + len(": \r\n") * len(headers)
