"""Starting Chromium, and starting it again when a page has killed it."""

import asyncio
import logging
import os
import shutil
from contextlib import AsyncExitStack, suppress
from functools import partial

from playwright.async_api import Browser, Error, Playwright, async_playwright

from aggregator.browser.gate import open_gate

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
        if self._playwright is None:
            self._playwright = await self._resources.enter_async_context(async_playwright())
            self._closed_gate = await self._resources.enter_async_context(open_gate(None))
        launch = partial(
            self._playwright.chromium.launch,
            executable_path=self._program,
            args=_FLAGS,
            proxy={"server": self._closed_gate, "bypass": "<-loopback>"},
            handle_sigint=False,
        )
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        if self._sandbox and not is_root:
            try:
                return await launch(chromium_sandbox=True)
            except Error as error:
                if "sandbox" not in error.message.lower():
                    raise
        browser = await launch(chromium_sandbox=False)
        if self._sandbox:
            self._sandbox = False
            where = "under root" if is_root else "on this system"
            logger.warning(
                "Chromium's sandbox can't run %s, so pages are rendered without it", where
            )
        return browser
