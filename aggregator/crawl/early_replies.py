"""Replies that came before their turn, as when a page was asked whether it had changed."""

from aggregator.net.cookies import Cookies
from aggregator.net.messages import Reply
from aggregator.urls import Url


class EarlyReplies:
    def __init__(self, cookies: Cookies) -> None:
        self._cookies = cookies
        self._replies: dict[Url, tuple[str, Reply]] = {}

    def __len__(self) -> int:
        return len(self._replies)

    def keep(self, url: Url, reply: Reply, sent_cookies: str) -> None:
        self._replies[url] = sent_cookies, reply

    def take(self, url: Url) -> Reply | None:
        """As if it came now. None if other cookies would be sent, which may get another reply."""
        sent_cookies, reply = self._replies.pop(url, ("", None))
        if reply is None or sent_cookies != self._cookies.header_for(url):
            return None
        self._cookies.take_from(reply)
        return reply
