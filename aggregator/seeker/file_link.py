"""The value of a `file` field until it is downloaded."""

from typing import Self

from aggregator.urls import Url


class FileLink(str):
    """A file's address, which remembers the page that gave it."""

    url: Url
    page: Url

    def __new__(cls, url: Url, page: Url) -> Self:
        link = super().__new__(cls, url)
        link.url, link.page = url, page
        return link

    def __getnewargs__(self) -> tuple[Url, Url]:  # type: ignore[override]
        return self.url, self.page
