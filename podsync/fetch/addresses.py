"""Which addresses may be connected to."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

type Networks = Sequence[IPv4Network | IPv6Network]

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
_6TO4_RELAYS = IPv4Network("192.88.99.0/24")


def is_allowed(text: str, allowed: Networks = (), denied: Networks = ()) -> bool:
    """`text` is what the resolver gave, so it is an address in standard form."""
    address = _unwrapped(ip_address(text))
    if any(address in network for network in denied):
        return False
    return _is_public(address) or any(address in network for network in allowed)


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        return IPv4Address(address.packed[-4:])
    return address


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    # `is_global` alone lets through multicast, site-local and unassigned ranges.
    if not address.is_global or address.is_multicast:
        return False
    return address in _GLOBAL_UNICAST if address.version == 6 else address not in _6TO4_RELAYS
