"""Driving Chromium: starting it, again if a page has killed it, and rendering a page in it."""

import asyncio
import logging
import os
import re
import shutil
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from playwright.async_api import Browser, BrowserContext, Error, Page, Playwright, async_playwright
from playwright.async_api import TimeoutError as PlaywrightTimeout

from aggregator import limits
from aggregator.browser.gate import open_gate
from aggregator.browser.traffic import Traffic
from aggregator.net.messages import BadPage
from aggregator.net.network import Network
from aggregator.subprocesses import allow_subprocesses

logger = logging.getLogger(__name__)

_USUAL_PROGRAMS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable"),
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_FLAGS = (
    "--disable-quic",
    "--disable-gpu",
    "--blink-settings=imagesEnabled=false",
    "--js-flags=--max-old-space-size=512",
    # No name lookup and no UDP may go round the gate.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_CLOSING_SECONDS = 5
_QUIET_SECONDS = 0.4
_QUIET_SECONDS_IF_EMPTY = 3.0  # a timer may yet fill it
_LITTLE_TEXT = 40
_LAST_LOOK_SECONDS = 5
# A script may have taken the page elsewhere, and its relative links start from there.
_MARKUP = """([url, most]) => {
    if (location.href.split("#")[0] !== url) {
        const base = document.createElement("base");
        base.setAttribute("href", document.baseURI);
        document.head?.prepend(base);
    }
    return document.documentElement.outerHTML.slice(0, most);
}"""


class Chromium:
    def __init__(self, program: str = "") -> None:
        """With no `program`: an installed one, or else Playwright's own."""
        self._program = program or next(filter(None, map(shutil.which, _USUAL_PROGRAMS)), None)
        self._resources = AsyncExitStack()
        self._starting = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._closed_gate = ""
        self._browser: Browser | None = None
        self._sandbox = True

    async def running(self) -> Browser:
        async with self._starting:
            if not (self._browser and self._browser.is_connected()):
                self._browser = await self._launch()
            return self._browser

    async def close(self) -> None:
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(_CLOSING_SECONDS):
                if self._browser:
                    await self._browser.close()
        await self._resources.aclose()  # Playwright kills whatever is left as it ends

    async def _launch(self) -> Browser:
        if not (hasattr(os, "geteuid") and os.geteuid() == 0):
            return await self._launch_program(await self._started_playwright(), self._program)
        from aggregator.browser.unprivileged import REFUSAL, launcher, shared_tmpdir

        with shared_tmpdir():
            playwright = await self._started_playwright()
        program = Path(self._program or playwright.chromium.executable_path).absolute()
        if not program.exists():
            raise Error(f"the executable doesn't exist at {program}")
        try:
            with launcher(str(program)) as script:
                return await self._launch_program(playwright, script)
        except OSError as error:
            raise Error(f"{REFUSAL}: {error}") from None
        except Error as error:
            if refusal := re.search(f"{REFUSAL}: .*", error.message):
                raise Error(refusal[0]) from None
            raise

    async def _started_playwright(self) -> Playwright:
        if self._playwright is None:
            allow_subprocesses()
            self._playwright = await self._resources.enter_async_context(async_playwright())
            self._closed_gate = await self._resources.enter_async_context(open_gate(None))
        return self._playwright

    async def _launch_program(self, playwright: Playwright, program: str | None) -> Browser:
        launch = partial(
            playwright.chromium.launch,
            executable_path=program,
            args=_FLAGS,
            proxy={"server": self._closed_gate, "bypass": "<-loopback>"},
            handle_sigint=False,
        )
        if self._sandbox:
            try:
                return await launch(chromium_sandbox=True)
            except Error as error:
                if "sandbox" not in error.message.lower():
                    raise
        browser = await launch(chromium_sandbox=False)
        if self._sandbox:
            self._sandbox = False
            logger.warning(
                "Chromium's sandbox can't run on this system, so pages are rendered without it"
            )
        return browser


def why_not_started(error: Error) -> str:
    """The program's own complaint, since Playwright's first line says only that it has closed."""
    said: list[str] = re.findall(r"\[pid=\d+\]\[err\] *(\S.*)", error.message)
    fatal = [line for line in said if ":FATAL:" in line]
    if lines := fatal or said:
        return re.sub(r"^\[.*?\] ", "", lines[-1])
    return error.message.splitlines()[0].removeprefix("BrowserType.launch: ")


@asynccontextmanager
async def open_context(
    browser: Browser, traffic: Traffic, gate: str, network: Network
) -> AsyncIterator[BrowserContext]:
    """A browser context of its own for the page of `traffic`."""
    context = await browser.new_context(
        proxy={"server": gate, "bypass": "<-loopback>"},
        user_agent=network.user_agent,
        locale="zh-CN",
        accept_downloads=False,
        service_workers="block",
    )
    try:
        context.set_default_timeout(0)
        async with asyncio.timeout(network.timeout):
            await context.route("**/*", traffic.answer)
        yield context
    finally:
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(_LAST_LOOK_SECONDS):
                await context.close()


async def render_in(
    context: BrowserContext, traffic: Traffic, wait_for: str | None, seconds: float
) -> str:
    """The markup of the page of `traffic`, once its scripts have run."""
    url = str(traffic.url)
    async with asyncio.timeout(seconds + _LAST_LOOK_SECONDS):
        page = await context.new_page()
        await page.goto(url, wait_until="commit")
        await settle(page, traffic, wait_for, seconds)
        return str(await page.evaluate(_MARKUP, [url, limits.RENDER_BYTES]))


async def settle(page: Page, traffic: Traffic, wait_for: str | None, seconds: float) -> None:
    """Until its requests and its text have come to rest. One that never rests is taken as it is."""
    deadline = time.monotonic() + seconds
    if wait_for:
        try:
            await page.wait_for_selector(wait_for, state="attached", timeout=seconds * 1000)
        except PlaywrightTimeout:
            raise BadPage(f"`{wait_for}` did not appear in {seconds:g} seconds") from None
    length, changed_at = -1, time.monotonic()
    while (now := time.monotonic()) < deadline:
        try:
            latest = await page.evaluate("document.body?.innerText.length ?? 0")
        except Error as error:
            if "navigat" not in error.message:
                raise
            latest = -1
        if latest != length:
            length, changed_at = latest, now
        enough = _QUIET_SECONDS if wait_for or length > _LITTLE_TEXT else _QUIET_SECONDS_IF_EMPTY
        if min(traffic.quiet_seconds, now - changed_at) >= enough:
            return
        await asyncio.sleep(0.1)
