"""Which proxy a request goes through."""

from base64 import b64decode
from typing import NamedTuple
from urllib.request import getproxies, proxy_bypass

from aggregator.urls import Url

# Each SOCKS scheme that is sent an address, and its twin that is sent the name.
_BY_NAME = {"socks4": "socks4a", "socks5": "socks5h"}


class Proxy(NamedTuple):
    url: str
    authorization: str = ""
    """A Proxy-Authorization header, which is where Scrapy puts the name and password."""

    @property
    def is_socks(self) -> bool:
        return self.url.lower().startswith("socks")

    @property
    def login(self) -> bytes:
        """The `name:password` of the header."""
        return b64decode(self.authorization.rpartition(" ")[2])

    def curl_url(self, *, has_addresses: bool) -> str:
        """A name that we can't resolve is left to the proxy."""
        scheme, separator, rest = self.url.partition("://")
        scheme = "socks5" if scheme.lower() == "socks" else scheme.lower()  # as desktops mean it
        return (scheme if has_addresses else _BY_NAME.get(scheme, scheme)) + separator + rest


def proxy_for(url: Url) -> str | None:
    """The proxy that the environment names for `url`."""
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(url.host):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
