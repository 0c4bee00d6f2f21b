"""Which IP addresses may be connected to."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

Network = IPv4Network | IPv6Network

GLOBAL_UNICAST = IPv6Network("2000::/3")
NAT64 = IPv6Network("64:ff9b::/96")
PROTOCOL_ASSIGNMENTS = IPv4Network("192.0.0.0/24")  # which older Pythons call global


def may_connect(written: str, listed: Iterable[Network]) -> bool:
    """Whether an address is public, or in a network that an admin has listed. Raises ValueError if it is none."""
    address = _unwrapped(ip_address(written))
    if any(address in network for network in listed):
        return True
    if isinstance(address, IPv6Address):
        return address.is_global and address in GLOBAL_UNICAST
    return address.is_global and not address.is_multicast and address not in PROTOCOL_ASSIGNMENTS


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """An IPv6 address that stands for an IPv4 one is judged as that."""
    if isinstance(address, IPv4Address):
        return address
    if address in NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address
