"""Fetching as one visitor: cookies and redirects, with secrets kept to the plan's own hosts."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from http.cookiejar import CookieJar
from pathlib import Path

from aggregator.errors import InputError
from aggregator.net.chains import follow_redirects, retry
from aggregator.net.cookies import Cookies
from aggregator.net.fetcher import Fetcher
from aggregator.net.messages import BadPage, FetchError, Query, Refused, Reply, Unreachable
from aggregator.net.robots import ForbiddenByRobots, RobotsUnavailable
from aggregator.seeker.model import Header
from aggregator.seeker.variables import Variables
from aggregator.urls import Url, family_of


def is_as_safe_as(url: Url, named: Url) -> bool:
    """Whether what may be sent to `named` may be sent to `url`: its server, and no less secure."""
    return url.has_server_of(named) and url.scheme in (named.scheme, "https")


def referer_header(query: Query, variables: Variables) -> dict[str, str]:
    """Names the linking page to its own site alone, and only its server if it shows a secret."""
    page, url = query.referer, query.url
    if page is None or url.scheme not in (page.scheme, "https"):
        return {}
    if url.host != page.host and family_of(url.host) != family_of(page.host):
        return {}
    for address in (str(page), f"{page.origin}/"):
        if not variables.shows_in(address):
            return {"Referer": address}
    return {}


def plan_headers(header: Header, variables: Variables) -> dict[str, str]:
    headers = {name.title(): value for name, value in variables.fill(header.headers).items()}
    cookies = [f"{name}={value}" for name, value in variables.fill(header.cookies).items()]
    if cookies:
        headers["Cookie"] = "; ".join(filter(None, [headers.get("Cookie"), *cookies]))
    for name, value in headers.items():
        if any(char < " " or char == "\x7f" for char in value.replace("\t", "")):
            raise InputError(f"the {name} header would hold a line break or a control character")
    # Copied from a browser, these would describe some other request.
    return {
        n: v for n, v in headers.items() if n not in ("Content-Length", "Accept-Encoding", "Host")
    }


class Session:
    def __init__(
        self,
        fetcher: Fetcher,
        headers: dict[str, str],
        variables: Variables,
        named: list[Url],
        jar: CookieJar | None = None,
    ) -> None:
        """`headers` go to the first of the `named` servers alone."""
        self._fetcher = fetcher
        self._headers = headers
        self._variables = variables
        self._named = named
        self._cookies = Cookies(CookieJar() if jar is None else jar)

    async def open(self, query: Query) -> Reply:
        reply = await follow_redirects(self.send, query)
        if not reply.ok:
            raise BadPage(f"HTTP {reply.status}", reply.status)
        if reply.truncated:
            raise FetchError("not a page, or larger than the DOWNLOAD_MAXSIZE setting allows")
        return reply

    async def save(
        self, query: Query, path: Path, conditions: Callable[[Url], dict[str, str]]
    ) -> Reply:
        """Stream a 2xx answer to `path`. `conditions` gives headers for each address on the way."""

        async def send(step: Query) -> Reply:
            headers = {"Accept": "*/*", **conditions(step.url)}
            return await self.send(replace(step, headers=headers, save_to=path))

        return await follow_redirects(send, query)

    async def send(self, query: Query) -> Reply:
        """One request, with no redirect followed."""
        url = query.url
        is_named = any(is_as_safe_as(url, named) for named in self._named)
        if not is_named and self._variables and (query.body or self._variables.shows_in(str(url))):
            raise Refused(f"this would send a secret to {url.origin}, which the plan does not name")
        headers = {**referer_header(query, self._variables), **query.headers}
        if is_as_safe_as(url, self._named[0]):
            headers |= self._headers
        query = replace(query, headers=headers, must_be_whole=True)
        fetch = partial(self._fetch, self._cookies.add_to(query))
        try:  # a POST may have taken effect, so only a GET gets a second try
            reply = await (retry(fetch) if query.method == "GET" else fetch())
        except (ForbiddenByRobots, RobotsUnavailable) as error:
            hint = "If you may fetch it anyway, run with -s ROBOTSTXT_OBEY=False"
            raise Refused(f"{error}. {hint}") from None
        self._cookies.take_from(reply)
        return reply

    async def _fetch(self, query: Query) -> Reply:
        reply = await self._fetcher.fetch(query)
        if reply.ok and reply.broken:
            raise Unreachable(reply.broken)
        return reply
