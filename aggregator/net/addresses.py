"""Which addresses a link from a stranger may lead us to."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from aggregator.errors import InputError
from aggregator.net.messages import FakeAddress, Refused
from aggregator.urls import Url

Address = IPv4Address | IPv6Address

FAKE_IP_RANGE = ip_network("198.18.0.0/15")
FAKE_DNS_ADVICE = (
    f"DNS answers every name from {FAKE_IP_RANGE}, as a proxy in fake-IP mode does. If that "
    f"proxy is yours, run again with -s AGGREGATOR_ALLOW_NETWORKS={FAKE_IP_RANGE}"
)
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # global to Python before 3.11.10


@lru_cache(maxsize=1024)
def as_address(host: str) -> Address | None:
    if not (host[-1:].isdigit() or ":" in host):
        return None
    try:
        return ip_address(host.strip("[]"))
    except ValueError:
        return None


def is_localhost(host: str) -> bool:
    return host.rpartition(".")[2] == "localhost"  # RFC 6761


@lru_cache(maxsize=1024)
def is_public(address: Address) -> bool:
    address = _carried(address)
    if isinstance(address, IPv6Address):
        return address in _GLOBAL_UNICAST and address.is_global
    return address.is_global and not address.is_multicast and address not in _PROTOCOL_ASSIGNMENTS


def _carried(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if any."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


class AddressGuard:
    def __init__(self, allowed_networks: Iterable[str], is_named: Callable[[Url], bool]) -> None:
        """`is_named` is asked about the servers that the user named, which are exempt."""
        try:
            self._networks = [
                ip_network(text.strip(), strict=False) for text in allowed_networks if text.strip()
            ]
        except ValueError as error:
            raise InputError(f"AGGREGATOR_ALLOW_NETWORKS: {error}") from None
        self._is_named = is_named
        self.dns_is_real = False
        """Whether any stranger's name has resolved outside the fake IP range."""

    def is_named(self, host: str, port: int) -> bool:
        host = f"[{host}]" if ":" in host else host
        return self._is_named(Url("http", host, None if port in (80, 443) else port, "/"))

    def permitted(self, host: str, port: int, addresses: Sequence[Address]) -> Sequence[Address]:
        """Those of a host's addresses that we may connect to. Raises when there are none."""
        is_name = as_address(host) is None
        fake = is_name and any(address in FAKE_IP_RANGE for address in addresses)
        if permitted := [address for address in addresses if self._allows(address)]:
            if is_name and not fake and not self.dns_is_real:
                self.dns_is_real = not (is_localhost(host) or self.is_named(host, port))
            return permitted
        if self.is_named(host, port):
            return addresses
        raise (FakeAddress if fake else Refused)(f"not a public address ({addresses[0]})")

    def _allows(self, address: Address) -> bool:
        return any(address in network for network in self._networks) or is_public(address)
