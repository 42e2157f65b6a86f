"""One page in a browser context of its own."""

import asyncio
import time
from contextlib import suppress

from playwright.async_api import Browser, Error, Page
from playwright.async_api import TimeoutError as PlaywrightTimeout

from aggregator import limits
from aggregator.browser.traffic import Traffic
from aggregator.net.messages import BadPage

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


async def render_in(
    browser: Browser,
    url: str,
    traffic: Traffic,
    *,
    gate: str,
    user_agent: str,
    wait_for: str | None,
    seconds: float,
) -> str:
    context = await browser.new_context(
        proxy={"server": gate, "bypass": "<-loopback>"},
        user_agent=user_agent,
        locale="zh-CN",
        accept_downloads=False,
        service_workers="block",
    )
    try:
        context.set_default_timeout(0)
        async with asyncio.timeout(seconds + _LAST_LOOK_SECONDS):
            await context.route("**/*", traffic.answer)
            page = await context.new_page()
            await page.goto(url, wait_until="commit")
            await _settle(page, traffic, wait_for, seconds)
            return str(await page.evaluate(_MARKUP, [url, limits.RENDER_BYTES]))
    finally:
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(_LAST_LOOK_SECONDS):
                await context.close()


async def _settle(page: Page, traffic: Traffic, wait_for: str | None, seconds: float) -> None:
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
