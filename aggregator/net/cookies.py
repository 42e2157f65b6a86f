"""The cookies of one visitor, kept in memory and scoped as browsers scope them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from types import SimpleNamespace
from typing import Any
from urllib.request import Request

from aggregator import limits
from aggregator.net.messages import Query, Reply
from aggregator.urls import Url, parse_url, registered_domain

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
# Browsers pass over any other attribute, where the standard jar may drop the whole cookie.
_ATTRIBUTE = re.compile(
    r"secure|httponly|(?:expires|path|samesite)\s*=.*|domain\s*=\s*\S+|max-age\s*=\s*-?[0-9]+",
    re.IGNORECASE,
)


class Cookies:
    """Costs nothing until a server sets one."""

    def __init__(self, jar: CookieJar | None = None) -> None:
        """Without a `jar`, the site is a stranger, and what it may set is bounded."""
        self._jar = jar
        self._is_bounded = jar is None

    def __bool__(self) -> bool:
        return bool(self._jar)

    @contextmanager
    def undone_afterwards(self) -> Iterator[None]:
        """What is set within is forgotten at the end."""
        before = list(self._jar or ())
        try:
            yield
        finally:
            if self._jar is not None:
                self._jar.clear()
                for cookie in before:
                    self._jar.set_cookie(cookie)

    def header_for(self, url: Url) -> str:
        return self.add_to(Query(url)).headers.get("Cookie", "")

    def add_to(self, query: Query) -> Query:
        """`query` with the cookies for its address, which replace its own of the same names."""
        if self._jar is None:
            return query
        self._jar.add_cookie_header(request := Request(str(query.url)))
        if not (kept := request.get_header("Cookie")):
            return query
        names = {pair.partition("=")[0] for pair in kept.split("; ")}
        given = map(str.strip, query.headers.get("Cookie", "").split(";"))
        pairs = [pair for pair in given if pair and pair.partition("=")[0] not in names]
        return replace(query, headers={**query.headers, "Cookie": "; ".join([*pairs, kept])})

    def take_from(self, reply: Reply) -> None:
        if "set-cookie" not in reply.headers:
            return
        if self._jar is None:
            self._jar = CookieJar(_Policy(strict_ns_domain=_Policy.DomainStrictNonDomain))
        lines = []
        for line in reply.headers["set-cookie"].split("\n"):
            if not _CONTROL.search(line):  # or it could not be sent back
                pair, *attributes = map(str.strip, line.split(";"))
                lines.append("; ".join([pair, *filter(_ATTRIBUTE.fullmatch, attributes)]))
        # A real Message would garble a value that is not UTF-8.
        headers = SimpleNamespace(
            get_all=lambda name, none: lines if name == "Set-Cookie" else none
        )
        response: Any = SimpleNamespace(info=lambda: headers)
        self._jar.extract_cookies(response, Request(str(reply.url)))
        if not self._is_bounded:
            return
        room = limits.COOKIE_BYTES
        for cookie in reversed(list(self._jar)):  # the oldest make way
            size = len(f"{cookie.name}={cookie.value}; ".encode("utf-8", "surrogateescape"))
            if size > room:
                self._jar.clear(cookie.domain, cookie.path, cookie.name)
            else:
                room -= size


class _Policy(DefaultCookiePolicy):
    def set_ok(self, cookie: Cookie, request: Request) -> bool:
        """The standard policy would let `a.github.io` set a cookie for all of `github.io`."""
        url = parse_url(request.full_url)
        owner = f".{registered_domain(url.host)}" if url and cookie.domain_specified else ""
        return cookie.domain.endswith(owner) and super().set_ok(cookie, request)
