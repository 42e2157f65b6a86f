"""The requests of a page that is clicked or scrolled. One that fails is held and tried again.

The page never learns of the failure. If it did, it might drop its button as if the list had ended,
or count the page as read, so that a second click would skip it.
"""

import asyncio
import re
import time
from collections.abc import Callable
from contextlib import suppress

from playwright.async_api import Error, Page, Request, Route

from aggregator.browser.gate import Check
from aggregator.browser.patience import Patience
from aggregator.browser.traffic import Traffic
from aggregator.net.chains import is_transient
from aggregator.net.messages import Download, FetchError, Query, Refused, Reply, UnknownHost
from aggregator.urls import Url, registered_domain

_DATA = ("xhr", "fetch")
_NOT_FOR_US = (401, 404, 405)


class PatientTraffic(Traffic):
    """Requests are told apart by their endpoint: the address without its numbers and query.

    One on the page's own domain that has worked is *needed*, and the page waits for it. One that
    fails while rows arrive all the same is *needless*, as a counter of visits is.
    """

    loads_styles = True  # they hide buttons, and make boxes scroll

    def __init__(
        self,
        url: Url,
        markup: str,
        download: Download,
        check: Check,
        is_named: Callable[[Url], bool],
        patience: Patience,
    ) -> None:
        super().__init__(url, markup, download, check, is_named)
        self._patience = patience
        self._worked: set[str] = set()
        self._needless: set[str] = set()
        self._failing: dict[str, str] = {}
        self._suspected: set[str] = set()
        self._answering: set[asyncio.Task[object]] = set()
        self._held: dict[asyncio.Task[object], str] = {}
        self._navigation: asyncio.Task[object] | None = None
        self._has_stepped = False
        self.page: Page | None = None
        self.has_asked = False
        """Whether data or a document was asked for in this step."""
        self.failure = ""
        """Why a needed request has failed for good."""

    @property
    def is_navigating(self) -> bool:
        return self._navigation in self._answering

    @property
    def is_retrying(self) -> bool:
        return bool(self._held)

    @property
    def doubt(self) -> str:
        """Why a request has failed that may have been for the list."""
        return next(iter(self._failing.values()), "")

    @property
    def quiet_seconds(self) -> float:
        return 0.0 if self._awaited() else time.monotonic() - self._last_active

    def begin_step(self) -> None:
        """The limits of a page apply anew."""
        self._requests = self._bytes = 0
        self._has_stepped, self.has_asked = True, False

    def rows_arrived(self) -> None:
        if self._has_stepped:
            self._needless |= self._failing.keys()
            self._failing.clear()
            self._held = {t: at for t, at in self._held.items() if at not in self._needless}

    async def answered(self) -> bool:
        """Wait for the requests that are under way. False if there are none."""
        awaited = self._awaited()
        while waiting := awaited & self._awaited():
            await asyncio.wait(waiting, timeout=0.1)
        return bool(awaited)

    def close(self) -> None:
        for task in self._answering:
            task.cancel()

    def _awaited(self) -> set[asyncio.Task[object]]:
        aside = self._needless | (self._failing.keys() - self._suspected)
        return {task for task in self._answering if task.get_name() not in aside}

    async def _answer(self, route: Route, request: Request) -> None:
        is_navigation = request.is_navigation_request() and self._is_in_main_frame(request)
        task = asyncio.create_task(super()._answer(route, request))
        self._answering.add(task)
        if is_navigation:
            self._navigation = task
        try:
            await asyncio.wait([task])
        finally:
            self._answering.discard(task)
            endpoint = self._held.pop(task, None)
        if endpoint and request.failure:
            self._failing[endpoint] = f"{request.url}: the page gave up waiting for it"
        if not task.cancelled():
            task.result()

    def _is_in_main_frame(self, request: Request) -> bool:
        with suppress(Error):  # a pop-up has no frame yet
            return self.page is not None and request.frame == self.page.main_frame
        return False

    async def _fetch(self, query: Query, kind: str) -> Reply:
        task, url = asyncio.current_task(), query.url
        assert task
        is_navigation = task is self._navigation
        endpoint = f"{kind} {url.host}{re.sub(r'[0-9]+', '', url.path)}"
        is_jsonp = kind == "script" and bool(re.search(r"callback|jsonp|\bcb=", url.query, re.I))
        task.set_name(endpoint)
        if endpoint in self._needless or not (is_navigation or is_jsonp or kind in _DATA):
            return await super()._fetch(query, kind)
        self.has_asked = True
        is_own = registered_domain(url.host) == registered_domain(self.url.host)
        is_needed = is_navigation or (is_own and endpoint in self._worked)
        waits = list(self._patience.waits)
        while True:
            outcome = await self._attempt(query, kind)
            trouble = self._trouble_with(
                outcome, is_own or is_navigation or endpoint in self._worked
            )
            if not trouble or endpoint in self._needless:
                break
            if not is_needed:
                self._failing[endpoint] = f"{url}: {trouble}"
                is_missing = isinstance(outcome, Reply) and outcome.status in _NOT_FOR_US
                if is_own and self._has_stepped and not is_missing:
                    # Wait it out, or a row that says "Loading" would pass for its result.
                    self._suspected.add(endpoint)
            if isinstance(outcome, Refused) or not waits:
                if is_needed:
                    self.failure = f"{url}: {trouble}"
                break
            self._held[task] = endpoint
            await asyncio.sleep(waits.pop(0))
        if not trouble:
            self._failing.pop(endpoint, None)
        if isinstance(outcome, FetchError):
            raise outcome
        if not self._patience.trouble_with(outcome):
            self._worked.add(endpoint)
        return outcome

    async def _attempt(self, query: Query, kind: str) -> Reply | FetchError:
        try:
            return await super()._fetch(query, kind)
        except FetchError as error:
            return error

    def _trouble_with(self, outcome: Reply | FetchError, may_be_the_list: bool) -> str:
        if not may_be_the_list and isinstance(outcome, Refused | UnknownHost):
            return ""
        is_throttled = isinstance(outcome, Reply) and outcome.status == 429
        if not (self._has_stepped or (may_be_the_list and (is_throttled or is_transient(outcome)))):
            return ""  # as it loads, a page asks for much that it can do without
        if isinstance(outcome, Reply):
            return self._patience.trouble_with(outcome)
        return str(outcome) or "it leaves the site, or is over the limits of a rendered page"
