"""A page that stays open, to be clicked, scrolled and read again."""

import asyncio
import time
from contextlib import suppress
from importlib.resources import files
from typing import Any, Self

from parsel import css2xpath
from playwright.async_api import BrowserContext, Dialog, Error, Page

from aggregator import limits
from aggregator.browser.chromium import settle
from aggregator.browser.patient_traffic import PatientTraffic
from aggregator.net.messages import BadPage
from aggregator.urls import Url, parse_url

_POLL_SECONDS = 0.02
_QUIET_SECONDS = 0.06
_SHORT_TIMER_SECONDS = 1.0
_LONG_TIMER_SECONDS = 10.0
_PATIENCE_SECONDS = 1.5  # for what gives no sign of coming, such as an interval's next tick


class Tab:
    def __init__(self, page: Page, traffic: PatientTraffic, timeout: float) -> None:
        self._page, self.traffic, self._timeout = page, traffic, timeout
        self.alert = ""
        """What a dialog has said since the last click."""
        page.on("dialog", self._dismiss)

    @classmethod
    async def open(
        cls, context: BrowserContext, traffic: PatientTraffic, wait_for: str | None, timeout: float
    ) -> Self:
        await context.add_init_script(files(__package__).joinpath("tab.js").read_text("utf-8"))
        page = traffic.page = await context.new_page()
        context.on("page", _close)
        tab = cls(page, traffic, timeout)
        await page.goto(str(traffic.url), wait_until="commit")
        await tab._in_time(settle(page, traffic, wait_for, timeout), 2 * timeout)
        return tab

    @property
    def url(self) -> Url:
        return parse_url(self._page.url) or self.traffic.url

    async def read(self) -> str | None:
        """The markup, or None if it is as it was last read.

        `data-aggregator-mark` is on each element "added" or "changed" since then.
        """
        if not (await self._call("activity", 0))["isUnread"]:
            return None
        markup: str | None = await self._call("read", limits.RENDER_BYTES)
        if markup is None:
            raise BadPage(f"the page has grown past the limit of {limits.RENDER_BYTES >> 20} MiB")
        return markup

    async def text_length(self) -> int:
        return int(await self._call("textLength"))

    async def button_state(self, css: str) -> str:
        """One of "live", "disabled", "hidden" and "gone"."""
        return str(await self._call("buttonState", css2xpath(css)))

    async def button_label(self, css: str) -> str:
        return str(await self._call("buttonLabel", css2xpath(css)))

    async def click(self, css: str) -> None:
        self.alert = ""
        self.traffic.begin_step()
        await self._call("click", css2xpath(css), repeat=False)

    async def scroll(self) -> bool:
        """Go one screen down, in the window or a box. False if all are at their ends."""
        self.traffic.begin_step()
        return bool(await self._call("scroll"))

    async def rest(self) -> None:
        """Until requests, short timers and changes are over. Endless ones get a while."""
        start = answered_at = time.monotonic()
        while time.monotonic() - start < self._timeout:
            await asyncio.sleep(_POLL_SECONDS)
            if await self.traffic.answered():
                answered_at = time.monotonic()
            activity = await self._call("activity", _SHORT_TIMER_SECONDS)
            if activity["isLoading"] or self.traffic.quiet_seconds < _QUIET_SECONDS:
                continue
            is_still = activity["quietSeconds"] >= _QUIET_SECONDS and not activity["isWaiting"]
            if is_still or time.monotonic() - answered_at > _PATIENCE_SECONDS:
                return

    async def may_yet_change(self, seconds_waited: float) -> bool:
        """Whether a page that has come to rest is worth waiting for a little longer."""
        if seconds_waited < _PATIENCE_SECONDS:
            return True
        activity = await self._call("activity", _LONG_TIMER_SECONDS)
        return bool(activity["isWaiting"]) and seconds_waited < _LONG_TIMER_SECONDS

    async def _dismiss(self, dialog: Dialog) -> None:
        self.alert = dialog.message
        with suppress(Error):
            # To dismiss "leave this page?" would be to stay.
            await (dialog.accept() if dialog.type == "beforeunload" else dialog.dismiss())

    async def _call(self, name: str, value: object = None, repeat: bool = True) -> Any:
        """Run a function of tab.js. If the document goes meanwhile, `repeat` it in the next."""
        for _ in range(limits.REDIRECTS):
            call = self._page.evaluate(f"value => aggregatorTab.{name}(value)", value)
            try:
                return await self._in_time(call, self._timeout)
            except Error as error:
                if "navigat" not in error.message:
                    raise
                if not repeat:
                    return None
        raise BadPage("the page keeps loading itself again")

    async def _in_time(self, work: Any, seconds: float) -> Any:
        """A page answers nothing while it waits for its next document, so that time is free."""
        task = asyncio.ensure_future(work)
        try:
            while not (await asyncio.wait([task], timeout=seconds))[0]:
                if not self.traffic.is_navigating:
                    raise TimeoutError
            return task.result()
        finally:
            task.cancel()


async def _close(pop_up: Page) -> None:
    with suppress(Error):
        await pop_up.close()
