"""One request and its answer, on a libcurl handle."""

import asyncio
import math
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import pycurl

from aggregator import limits
from aggregator.errors import AggregatorError
from aggregator.net.addresses import Address, as_address
from aggregator.net.body_file import BodyFile
from aggregator.net.completeness import declared_length, ends_like_a_page, is_chunked, is_partial
from aggregator.net.compression import ACCEPT_ENCODING, decompress
from aggregator.net.curl_errors import BROKE_OFF, UnknownCoding, explain
from aggregator.net.line import Flow, Line
from aggregator.net.messages import (
    HEADER_NAME,
    FetchError,
    LineFull,
    Query,
    Reply,
    TimedOut,
    Unreachable,
    media_type,
)
from aggregator.net.proxies import Proxy

_MEDIA = ("audio/", "font/", "image/", "video/", "application/pdf", "application/zip")
_REAL_CODING = re.compile("chunked|gzip|deflate|compress", re.IGNORECASE)
_LINE_BREAK = re.compile("[\r\n\0]")
_STATUS = re.compile(r"\d{3}")
_GATEWAY_ERRORS = {502, 503, 504}
_SET_BY_US = {"accept-encoding", "content-length", "expect", "proxy-authorization"}
_ABORT = 0  # a callback that takes no bytes ends the transfer
_IDLE_SECONDS = 4  # outlasts the pauses of a visit, and ends before the 5 of many servers
_PINNED_SECONDS = 10
# A transfer with a limit ends by searching all pinned names for old ones, so most have none.
_pinned_seconds = cycle([_PINNED_SECONDS] + [-1] * 49)
_SESSIONS_KEPT = 25  # by libcurl, to resume TLS
_parse_address = lru_cache(maxsize=1024)(ip_address)


class Route(NamedTuple):
    """The way to a server."""

    addresses: Sequence[Address]
    """Empty if only the proxy can resolve its name."""
    check: Callable[[Address], object]
    """Raises FetchError for an address that we must not talk to."""
    proxy: Proxy | None


class Transfer:
    def __init__(self, query: Query, route: Route, line: Line, flow: Flow) -> None:
        self._query, self._route, self._line, self._flow = query, route, line, flow
        self._most = query.max_bytes or limits.PAGE_BYTES
        self._is_connected = self._has_head = self._has_enough = self._was_paused = False
        self._only_greets = self._ignores_coding = self._is_late = False
        self._refusal: AggregatorError | None = None
        self._file: BodyFile | None = None
        self._status = 0
        self._headers: dict[str, str] = {}
        self._length: int | None = None
        self._chunks: list[bytes] = []
        self._size = self._size_on_wire = 0
        self._last_on_wire = b""
        self._curl = pycurl.Curl()
        self._set_request()
        self._set_route()
        if query.must_be_whole:  # or what comes late after too small a length would go unseen
            self.ignore_length()

    def trust(self, authorities: Path | bytes | None) -> None:
        """Verify the server by a bundle, by one chain up to its root, or not at all."""
        curl = self._curl
        # Among more servers, a session would be dropped before it is of use.
        curl.setopt(pycurl.SSL_SESSIONID_CACHE, self._line.most_at_once <= _SESSIONS_KEPT)
        curl.unsetopt(pycurl.CAPATH)  # with one, libcurl reads the bundle for each connection
        if authorities is None:
            curl.setopt(pycurl.SSL_VERIFYPEER, 0)
            curl.setopt(pycurl.SSL_VERIFYHOST, 0)
        elif isinstance(authorities, Path):
            curl.setopt(pycurl.CAINFO, os.fsencode(authorities))
        else:
            curl.setopt(pycurl.CAINFO_BLOB, authorities)
            curl.setopt(pycurl.SSL_OPTIONS, pycurl.SSLOPT_NO_PARTIALCHAIN)

    def trust_proxy(self, bundle: Path) -> None:
        self._curl.setopt(pycurl.PROXY_CAINFO, os.fsencode(bundle))

    def ignore_length(self) -> None:
        """Read until the server hangs up."""
        lines = [line for line in self._header_lines() if line[:11].lower() != b"connection:"]
        self._curl.setopt(pycurl.IGNORE_CONTENT_LENGTH, 1)
        self._curl.setopt(pycurl.HTTPHEADER, [*lines, b"Connection: close"])

    def ignore_coding(self) -> None:
        """Take a Transfer-Encoding such as "none" to mean nothing."""
        self._ignores_coding = True
        self._curl.setopt(pycurl.HTTP_TRANSFER_DECODING, 0)

    async def reply(self, multi: pycurl.AsyncCurlMulti) -> Reply:
        try:
            return self._reply(await self._perform(multi))
        finally:
            self._curl.close()
            self._chunks.clear()
            if self._file:
                self._file.close()

    async def certificates(self, multi: pycurl.AsyncCurlMulti) -> list[bytes]:
        """What the server shows in a handshake, unverified. It is sent no request."""
        self._only_greets = True
        self.trust(None)
        for option in (pycurl.OPT_CERTINFO, pycurl.FRESH_CONNECT, pycurl.FORBID_REUSE):
            self._curl.setopt(option, 1)
        self._curl.setopt(pycurl.SSL_SESSIONID_CACHE, 0)
        try:
            await self._perform(multi)
            chain = self._curl.getinfo_raw(pycurl.INFO_CERTINFO)
            return [value for fields in chain for name, value in fields if name == b"Cert"]
        finally:
            self._curl.close()

    def _set_request(self) -> None:
        curl, query = self._curl, self._query
        if not HEADER_NAME.fullmatch(query.method):
            raise FetchError(f"{query.method!r} is not an HTTP method")
        curl.setopt(pycurl.URL, str(query.url))
        curl.setopt(pycurl.PATH_AS_IS, 1)
        curl.setopt(pycurl.HTTP_VERSION, pycurl.CURL_HTTP_VERSION_1_1)
        curl.setopt(pycurl.HTTPHEADER, self._header_lines())
        if query.method == "HEAD":
            curl.setopt(pycurl.NOBODY, 1)
        elif query.body or query.method != "GET":
            curl.setopt(pycurl.POSTFIELDS, query.body)
            curl.setopt(pycurl.CUSTOMREQUEST, query.method)
        curl.setopt(pycurl.NOSIGNAL, 1)
        curl.setopt(pycurl.PREREQFUNCTION, self._on_connected)
        curl.setopt(pycurl.HEADERFUNCTION, self._on_header)
        curl.setopt(pycurl.WRITEFUNCTION, self._on_body)
        curl.setopt(pycurl.DEBUGFUNCTION, self._on_wire)
        curl.setopt(pycurl.VERBOSE, 1)

    def _header_lines(self) -> list[bytes]:
        encodings = "identity" if self._query.save_to else ACCEPT_ENCODING
        lines = [f"Accept-Encoding: {encodings}", "Expect:"]
        for name, value in self._query.headers.items():
            if not HEADER_NAME.fullmatch(name) or _LINE_BREAK.search(value):
                raise FetchError(f"the header {name!r} holds a character that HTTP does not allow")
            if name.lower() not in _SET_BY_US:
                lines.append(f"{name}: {value}" if value.strip() else f"{name};")
        return [line.encode("utf-8", "surrogateescape") for line in lines]

    def _set_route(self) -> None:
        curl, url, (addresses, _, proxy) = self._curl, self._query.url, self._route
        curl.setopt(pycurl.MAXAGE_CONN, _IDLE_SECONDS)
        curl.setopt(pycurl.DNS_CACHE_TIMEOUT, _PINNED_SECONDS if proxy else next(_pinned_seconds))
        if addresses and not as_address(url.host):
            port = url.port or (443 if url.scheme == "https" else 80)
            pinned = ",".join(f"[{a}]" if a.version == 6 else str(a) for a in addresses)
            curl.setopt(pycurl.RESOLVE, [f"+{url.host}:{port}:{pinned}"])
        # Both are always set, or libcurl would read the environment by rules of its own.
        curl.setopt(pycurl.NOPROXY, "")
        curl.setopt(pycurl.PROXY, proxy.curl_url(has_addresses=bool(addresses)) if proxy else "")
        if proxy and proxy.authorization:
            if proxy.is_socks:
                name, _, password = proxy.login.partition(b":")
                curl.setopt(pycurl.PROXYUSERNAME, name)
                curl.setopt(pycurl.PROXYPASSWORD, password)
            else:
                curl.setopt(pycurl.PROXYHEADER, [f"Proxy-Authorization: {proxy.authorization}"])

    async def _perform(self, multi: pycurl.AsyncCurlMulti) -> pycurl.error | None:
        flow = self._flow
        flow.restart_clock()
        done = multi.add_handle(self._curl)
        try:
            await asyncio.wait([done, flow.expired], return_when=asyncio.FIRST_COMPLETED)
        finally:
            flow.is_running = False
            if not done.done():
                multi.remove_handle(self._curl)
            error = None if done.cancelled() else done.exception()
        if self._refusal:
            raise self._refusal
        self._is_late = done.cancelled()
        if self._is_late and not self._has_head:
            raise self._why_late()
        assert error is None or isinstance(error, pycurl.error)
        return error

    def _on_connected(self, address: str, *_: object) -> object:
        """Called before each request, on a new connection or a reused one."""
        if not self._route.proxy:  # the user's own proxy is exempt
            try:
                self._route.check(_parse_address(address))
            except FetchError as error:
                self._refusal = error
        self._is_connected = True
        return (
            pycurl.PREREQFUNC_ABORT if self._refusal or self._only_greets else pycurl.PREREQFUNC_OK
        )

    def _on_header(self, line: bytes) -> int | None:
        if not self._is_connected or self._has_head:  # a tunnel's headers, or trailers
            return None
        self._line.count(self._flow, len(line))
        text = line.decode("utf-8", "surrogateescape").strip(" \t\r\n")
        if not text:
            return self._on_head()
        if not self._status:
            self._status = int(found[0]) if (found := _STATUS.search(text)) else 200
            return None
        written, _, value = text.partition(":")
        name, value = written.strip().lower(), value.strip(" \t")
        is_overlooked = self._ignores_coding or name != written.lower()  # by libcurl
        if name == "transfer-encoding" and is_overlooked and _REAL_CODING.search(value):
            self._refusal = UnknownCoding()
            return _ABORT
        if HEADER_NAME.fullmatch(name):
            known = self._headers.get(name)
            self._headers[name] = value if known is None else f"{known}\n{value}"
        return None

    def _on_head(self) -> int | None:
        if self._status < 200:  # the real answer is yet to come
            self._status, self._headers = 0, {}
            return None
        self._has_head = True
        self._flow.restart_clock()
        if self._query.method != "HEAD" and self._status not in (204, 304):
            self._length = declared_length(self._headers)
        self._linger_if_complete()
        if self._query.save_to:
            return self._open_file(self._query.save_to)
        kind = media_type(self._headers.get("content-type", ""))
        self._has_enough = not self._query.reads_media and kind.startswith(_MEDIA)
        return _ABORT if self._has_enough else None

    def _open_file(self, path: Path) -> int | None:
        if self._status >= 300:  # this body is no file, and stays in memory
            self._most = min(self._most, limits.PAGE_BYTES)
            return None
        try:
            self._file = BodyFile(path, self._query.url, self._headers, self._most)
        except AggregatorError as error:
            self._refusal = error
            return _ABORT
        return None

    def _save(self, file: BodyFile, chunk: bytes) -> int | None:
        try:
            file.write(chunk)
        except AggregatorError as error:
            self._refusal = error
            return _ABORT
        enough = limits.SAVED_FILE_BYTES_PER_TIMEOUT
        if self._size % enough + len(chunk) >= enough:
            self._flow.restart_clock()  # a file may take long, so long as it keeps coming
        self._size += len(chunk)
        self._linger_if_complete()
        return None

    def _linger_if_complete(self) -> None:
        """A server that goes on past its length gets the usual time to finish."""
        if self._length is not None and self._size >= self._length:
            has_gone_on = self._size > self._length + len("\r\n")
            self._flow.expire_in(math.inf if has_gone_on else limits.LINGER_SECONDS)

    def _on_body(self, chunk: bytes) -> object:
        if self._file:
            return self._save(self._file, chunk)
        size = self._size + len(chunk)
        if size > limits.SMALL_BODY_BYTES and not self._flow.reserved:
            expected = min(max(self._length or self._most, size), self._most)
            if not self._line.reserve(self._flow, expected, self._resume):
                self._was_paused = True
                return pycurl.WRITEFUNC_PAUSE
        self._chunks.append(chunk)
        self._size = size
        self._linger_if_complete()
        self._has_enough = size > self._most
        return _ABORT if self._has_enough else None

    def _on_wire(self, kind: int, data: bytes) -> None:
        """Only here does libcurl show what came after the end of a Content-Length."""
        if kind == pycurl.INFOTYPE_DATA_IN:
            self._line.count(self._flow, len(data))
            self._size_on_wire += len(data)
            self._last_on_wire = data

    def _resume(self) -> None:
        with suppress(pycurl.error):  # it has ended meanwhile, or does so now
            self._curl.pause(pycurl.PAUSE_CONT)

    def _reply(self, error: pycurl.error | None) -> Reply:
        status, headers, proxy = self._status, self._headers, self._route.proxy
        is_short = not self._has_enough and self._is_short(error)
        if is_short and (error or self._is_late) and self._flow.is_starved:
            raise LineFull
        if not self._has_head:
            raise self._explain(error) if error else Unreachable(BROKE_OFF)
        is_gateway_error = status in _GATEWAY_ERRORS and "retry-after" not in headers
        if proxy and not proxy.is_socks and (status == 407 or is_gateway_error):
            raise Unreachable(f"HTTP {status} through the proxy")
        if is_short and self._was_paused and not self._is_late:  # the server tired of waiting
            raise LineFull
        if self._file:
            return self._saved(self._file, is_short)
        encoding = headers.get("content-encoding", "")
        received, has_excess = self._received()
        body, damage = decompress(received, encoding, self._most + 1)
        if self._has_enough or len(body) > self._most:
            return Reply(self._query.url, status, headers, body[: self._most], truncated=True)
        broken = damage
        if is_short:
            broken = "the answer stopped before its end" if self._is_late else BROKE_OFF
        elif has_excess and not re.search("gzip|deflate", encoding):  # those mark their own end
            broken = "the answer is longer than its Content-Length says"
        elif is_partial(status, headers) and "range" not in map(str.lower, self._query.headers):
            broken = "the server sent only a part (HTTP 206)"
        if broken and status < 300 and not ends_like_a_page(body):
            self._check_not_stalled(is_short)
        if broken and not body and status == 200:
            raise Unreachable(broken)
        return Reply(self._query.url, status, headers, body, bool(broken), broken=broken)

    def _saved(self, file: BodyFile, is_short: bool) -> Reply:
        """Part of a page has its uses, but a file is whole or fails."""
        if is_short:
            raise Unreachable("the answer stopped before its end" if self._is_late else BROKE_OFF)
        if is_partial(self._status, self._headers):
            raise FetchError("the server sent only a part (HTTP 206)")
        file.finish()
        return Reply(self._query.url, self._status, self._headers, b"")

    def _received(self) -> tuple[bytes, bool]:
        """The body as sent, and whether more than white space follows its declared end."""
        received = b"".join(self._chunks)
        if self._length is None:
            return received, False
        if (withheld := self._size_on_wire - self._size) > 0 and self._size == self._length:
            received += self._last_on_wire[-withheld:]
        has_excess = bool(received[self._length :].strip())
        return received if has_excess else received[: self._length], has_excess

    def _is_short(self, error: pycurl.error | None) -> bool:
        if self._length is not None:  # libcurl overlooks some that browsers go by
            return self._size < self._length
        if error is None:
            return self._is_late
        # Where hanging up ends the body, many servers do so without the goodbye of TLS.
        return is_chunked(self._headers) or "unexpected eof" not in str(error)

    def _check_not_stalled(self, is_short: bool) -> None:
        """Half a page from a struggling server must not replace the whole one that we have."""
        if self._is_late:
            raise self._why_late()
        is_robots = self._query.url.path == "/robots.txt"  # the fetcher compares two copies
        if is_short and not is_robots and self._flow.seconds_with_room > limits.STALL_SECONDS:
            raise Unreachable(BROKE_OFF)

    def _why_late(self) -> FetchError:
        seconds = self._flow.timeout
        if self._flow.is_starved:
            return LineFull()
        if self._has_head:
            return FetchError(f"too slow: not complete in {seconds:g} seconds")
        return TimedOut(f"timeout: no answer in {seconds:g} seconds")

    def _explain(self, error: pycurl.error) -> FetchError:
        if error.args[0] == pycurl.E_OPERATION_TIMEDOUT:
            return self._why_late()
        return explain(error, self._curl, has_proxy=bool(self._route.proxy))
