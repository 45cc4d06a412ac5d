"""Tells which local account holds the other end of a connection. The kernel lists that."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address

_ESTABLISHED = "01"

Address = IPv4Address | IPv6Address


def peer_uid(environ: Mapping[str, str]) -> int | None:
    """None unless the request came over loopback, from a socket that is still open."""
    try:
        peer = _plain(ip_address(environ["REMOTE_ADDR"])), int(environ["REMOTE_PORT"])
        own_port = int(environ["SERVER_PORT"])
    except (KeyError, ValueError):
        return None
    holders = {
        # A socket that has been closed is listed as root's.
        int(uid) if state == _ESTABLISHED and inode != "0" else None
        for _, local, remote, state, *_, uid, _, inode in _sockets()
        if int(remote[-4:], 16) == own_port and _endpoint(local) == peer
    }
    return holders.pop() if peer[0].is_loopback and len(holders) == 1 else None


def _sockets() -> Iterator[list[str]]:
    for table in "tcp", "tcp6":
        with suppress(FileNotFoundError), open(f"/proc/self/net/{table}") as lines:
            next(lines)
            yield from (line.split()[:10] for line in lines)


def _endpoint(text: str) -> tuple[Address, int]:
    """The address is written as 32-bit numbers, in the machine's own order of bytes."""
    digits, _, port = text.partition(":")
    words = (int(digits[at : at + 8], 16) for at in range(0, len(digits), 8))
    packed = b"".join(word.to_bytes(4, sys.byteorder) for word in words)
    return _plain(ip_address(packed)), int(port, 16)


def _plain(address: Address) -> Address:
    return getattr(address, "ipv4_mapped", None) or address
