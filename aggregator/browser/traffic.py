"""A page's requests, answered through our own downloader and so with all its rules."""

import codecs
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from html import escape

from playwright.async_api import Error, Request, Route

from aggregator import limits
from aggregator.browser.gate import Check
from aggregator.net.chains import follow_redirects
from aggregator.net.messages import (
    HEADER_NAME,
    Download,
    FetchError,
    Query,
    Refused,
    Reply,
    UnknownHost,
)
from aggregator.urls import Url, parse_url, registered_domain

_NEEDED = {"document", "script", "xhr", "fetch", "other"}
_NOT_PASSED_ON = {"host", "accept-encoding", "content-length", "user-agent", "connection"}
# The body is handed over whole and already decompressed.
_NOT_PASSED_BACK = {
    "content-encoding",
    "content-length",
    "transfer-encoding",
    "content-disposition",
}
# Python's names that browsers don't know. They do know those such as gb18030 and cp1251.
_CHARSETS = {
    "big5hkscs": "big5",
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "cp874": "windows-874",
    "euc_jp": "euc-jp",
    "iso2022_jp": "iso-2022-jp",
    "mac-roman": "macintosh",
}
_UNPRINTABLE = re.compile(r"[^\t -~]")


class Traffic:
    loads_styles = False
    encoding = "utf-8"
    """The page's, which the browser needs for its links and forms."""

    def __init__(
        self,
        url: Url,
        markup: str,
        download: Download,
        check: Check,
        is_named: Callable[[Url], bool],
    ) -> None:
        """The page at `url` has been fetched already, and is `markup`."""
        self.url = url
        self._markup: str | None = markup
        self._download = download
        self._check = check
        self._is_named = is_named
        self._requests = self._bytes = self._open = 0
        self._last_active = time.monotonic()

    @property
    def quiet_seconds(self) -> float:
        return 0.0 if self._open else time.monotonic() - self._last_active

    async def answer(self, route: Route) -> None:
        self._open += 1
        with suppress(Error):  # the page has closed meanwhile
            try:
                await self._answer(route, route.request)
            except FetchError:
                await route.abort("aborted")  # the one code that leaves a page where it is
            finally:
                self._open -= 1
                self._last_active = time.monotonic()

    async def _answer(self, route: Route, request: Request) -> None:
        if self._markup is not None:
            markup, self._markup = self._markup, None
            codec = codecs.lookup(self.encoding).name
            return await route.fulfill(
                body=markup.encode(codec, "xmlcharrefreplace"),
                content_type=f"text/html; charset={_CHARSETS.get(codec, codec)}",
            )
        url = parse_url(request.url)
        if request.resource_type == "stylesheet":
            return await route.fulfill(body=await self._styles(url), content_type="text/css")
        if url is None or request.resource_type not in _NEEDED:
            raise Refused
        headers = {k.title(): v for k, v in request.headers.items() if k not in _NOT_PASSED_ON}
        query = Query(url, request.method, headers, request.post_data_buffer or b"")
        kind = request.resource_type
        reply = await follow_redirects(partial(self._fetch, kind=kind), query)
        headers = _headers(reply)
        readers = headers.get("access-control-allow-origin")
        if self._is_guarded(reply.url, kind) and readers not in ("*", self.url.origin):
            raise Refused
        if kind == "document" and reply.url != url:
            # A real redirect would go round us, yet the page must learn its address.
            forward = f'<meta http-equiv="refresh" content="0;url={escape(str(reply.url))}">'
            return await route.fulfill(body=forward, content_type="text/html")
        return await route.fulfill(status=reply.status, headers=headers, body=reply.body)

    async def _styles(self, url: Url | None) -> bytes:
        """Empty if they can't be had, since an error would stop some bundles."""
        if url and self.loads_styles:
            with suppress(FetchError):
                reply = await follow_redirects(partial(self._fetch, kind="stylesheet"), Query(url))
                if reply.ok and not self._is_guarded(reply.url, "stylesheet"):
                    return reply.body
        return b""

    async def _fetch(self, query: Query, kind: str) -> Reply:
        self._requests += 1
        if self._requests > limits.RENDER_REQUESTS or self._bytes > limits.RENDER_BYTES:
            raise Refused
        url = query.url
        if kind == "document" and url.site != self.url.site:
            raise Refused
        is_foreign = registered_domain(url.host) != registered_domain(self.url.host)
        if is_foreign and self._is_guarded(url, kind):
            raise Refused
        with suppress(UnknownHost):  # a proxy may know it; the downloader decides
            await self._check(url.host, url.port or (443 if url.scheme == "https" else 80))
        reply = await self._download(replace(query, max_bytes=limits.RENDER_BYTES // 4))
        self._bytes += len(reply.body)
        if reply.truncated:
            raise Refused
        return reply

    def _is_guarded(self, url: Url, kind: str) -> bool:
        """A named server may get a plan's cookies, and Playwright waives the same-origin rule."""
        return kind != "script" and self._is_named(url) and not self._is_named(self.url)


def _headers(reply: Reply) -> dict[str, str]:
    """Playwright splits a repeated Set-Cookie at its line breaks, and refuses them elsewhere."""
    headers = {}
    for name, value in reply.headers.items():
        if name not in _NOT_PASSED_BACK and HEADER_NAME.fullmatch(name):
            lines = dict.fromkeys(_UNPRINTABLE.sub("", line) for line in value.split("\n"))
            headers[name] = ("\n" if name == "set-cookie" else ", ").join(lines)
    return headers
