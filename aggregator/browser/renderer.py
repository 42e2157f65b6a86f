"""A page's markup, to what it is once its scripts have run."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, closing
from importlib.util import find_spec
from typing import TYPE_CHECKING

from aggregator import system
from aggregator.browser.gate import Check, open_gate
from aggregator.browser.patience import Patience
from aggregator.errors import CrawlError
from aggregator.net.addresses import Address, AddressGuard
from aggregator.net.messages import BadPage, Download, Refused
from aggregator.net.network import Network
from aggregator.net.proxies import proxy_for
from aggregator.net.resolver import GuardedResolver
from aggregator.urls import Url

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext

    from aggregator.browser.chromium import Chromium
    from aggregator.browser.tab import Tab
    from aggregator.browser.traffic import Traffic

logger = logging.getLogger(__name__)

_AT_ONCE = 3


def _install_command() -> str:
    run = f"{system.python()} -m"
    return f"{run} pip install --prefer-binary playwright && {run} playwright install chromium"


class Renderer:
    """Starts a browser only when it is first asked for one."""

    def __init__(self, network: Network, is_named: Callable[[Url], bool]) -> None:
        self.advice = ""
        """Once no browser was found: how to install one, or why the one there is can't start."""
        self._network = network
        self._is_named = is_named
        self._chromium: Chromium | None = None
        self._found: asyncio.Task[bool] | None = None
        self._tabs = asyncio.Semaphore(_AT_ONCE)
        self._retrying = asyncio.Lock()

    async def is_available(self) -> bool:
        self._found = self._found or asyncio.create_task(self._find())
        return await asyncio.shield(self._found)

    async def render(
        self, url: Url, markup: str, download: Download, wait_for: str | None = None
    ) -> str:
        """Raises BadPage if this page fails, and CrawlError if there is no browser."""
        async with self._browsing() as chromium, self._tabs:
            from playwright.async_api import Error

            browser = await chromium.running()
            try:
                return await self._render(url, markup, download, wait_for)
            except Error:
                if browser.is_connected():
                    raise
            async with self._retrying:  # it may have been another page that killed it
                return await self._render(url, markup, download, wait_for)

    @asynccontextmanager
    async def open_tab(
        self,
        url: Url,
        markup: str,
        download: Download,
        wait_for: str | None,
        patience: Patience,
        encoding: str,
    ) -> AsyncIterator["Tab"]:
        """Raises as `render` does. It takes no turn, since its rows' pages may need one."""
        async with self._browsing(), self._fence(url) as (check, gate):
            from aggregator.browser.patient_traffic import PatientTraffic
            from aggregator.browser.tab import Tab

            traffic = PatientTraffic(url, markup, download, check, self._is_named, patience)
            traffic.encoding = encoding
            async with self._context(traffic, gate) as context:
                with closing(traffic):
                    yield await Tab.open(context, traffic, wait_for, self._network.timeout)

    async def close(self) -> None:
        if self._found:
            await asyncio.wait([self._found])
        if self._chromium:
            await self._chromium.close()

    async def _find(self) -> bool:
        if not find_spec("playwright"):
            self.advice = _install_command()
            return False
        from playwright.async_api import Error

        from aggregator.browser.chromium import Chromium, why_not_started

        self._chromium = Chromium(self._network.chromium)
        try:
            await self._chromium.running()
        except Error as error:
            reason = why_not_started(error)
            missing = "doesn't exist" in reason and not self._network.chromium
            logger.log(logging.INFO if missing else logging.WARNING, "No browser: %s", reason)
            self.advice = _install_command() if missing else f"Chromium can't start: {reason}"
            return False
        return True

    @asynccontextmanager
    async def _browsing(self) -> AsyncIterator["Chromium"]:
        """Gives the browser, and turns its errors into ours."""
        if not await self.is_available():
            raise CrawlError(f"this needs a browser: {self.advice}")
        from playwright.async_api import Error

        assert self._chromium
        try:
            yield self._chromium
        except TimeoutError:
            raise BadPage("its scripts never came to an end") from None
        except Error as error:
            raise BadPage(f"the browser failed: {error.message.splitlines()[0]}") from None

    async def _render(self, url: Url, markup: str, download: Download, wait_for: str | None) -> str:
        from aggregator.browser.chromium import render_in
        from aggregator.browser.traffic import Traffic

        async with self._fence(url) as (check, gate):
            traffic = Traffic(url, markup, download, check, self._is_named)
            async with self._context(traffic, gate) as context:
                return await render_in(context, traffic, wait_for, self._network.timeout)

    @asynccontextmanager
    async def _context(self, traffic: "Traffic", gate: str) -> AsyncIterator["BrowserContext"]:
        from aggregator.browser.chromium import open_context

        assert self._chromium
        browser = await self._chromium.running()
        async with open_context(browser, traffic, gate, self._network) as context:
            yield context

    @asynccontextmanager
    async def _fence(self, url: Url) -> AsyncIterator[tuple[Check, str]]:
        """The address check for the page at `url`, and the gate that applies it."""
        network = self._network
        # A stranger's script must not reach a private server just because it is one of the seeds.
        guard = AddressGuard(
            network.allowed_networks, lambda to: to.has_server_of(url) and self._is_named(to)
        )
        resolver = GuardedResolver(guard, network.dns_servers)

        async def check_direct(host: str, port: int) -> Sequence[Address]:
            """Behind the user's proxy, a direct connection would give their address away."""
            if any(proxy_for(Url(scheme, host, port, "/")) for scheme in ("http", "https")):
                raise Refused
            return await resolver.addresses(host, port)

        try:
            async with open_gate(None if proxy_for(url) else check_direct) as gate:
                yield resolver.addresses, gate
        finally:
            await resolver.close()
