"""The port, and the addresses that lead to it."""

import errno
import fcntl
import socket
import struct
import sys
from contextlib import suppress
from ipaddress import IPv4Address
from pathlib import Path

from service.cli.failures import Failure

BACKLOG = 2048
_SIOCGIFADDR = 0x8915 if sys.platform == "linux" else 0xC0206921
# Containers, virtual machines and tunnels, which a phone in the room cannot reach.
_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vboxnet", "bridge", "tun", "utun", "wg")


def listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, proto=socket.IPPROTO_TCP)
    except (OSError, UnicodeError):
        raise _not_here(host) from None
    # IPv4 first: `localhost` names both kinds, and every client tries that one.
    family, kind, protocol, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    listener = socket.socket(family, kind, protocol)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen(BACKLOG)
    except OSError as error:
        listener.close()
        if error.errno == errno.EADDRNOTAVAIL:
            raise _not_here(host) from None
        if error.errno == errno.EADDRINUSE:
            raise Failure(
                f"Port {port} is already in use, perhaps by another Rollbook. "
                "Stop that program, or choose another port with --port."
            ) from None
        raise Failure(
            f"Cannot listen on port {port} ({error.strerror}). Choose another with --port."
        ) from None
    return listener


def _not_here(host: str) -> Failure:
    return Failure(f"--host {host!r} is not an address of this computer. Try 127.0.0.1 or 0.0.0.0.")


def url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def lan_address() -> str | None:
    """Asks the kernel for each interface's address, so no packet is sent and no name looked up."""
    if Path("/.dockerenv").exists() or Path("/run/.containerenv").exists():
        return None  # A container's own address means nothing outside it.
    return likeliest(interfaces())


def interfaces() -> dict[str, IPv4Address]:
    found = {}
    with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as handle:
        for _, name in socket.if_nameindex():
            with suppress(OSError):
                answer = fcntl.ioctl(handle, _SIOCGIFADDR, struct.pack("256s", name.encode()))
                found[name] = IPv4Address(answer[20:24])
    return found


def likeliest(addresses: dict[str, IPv4Address]) -> str | None:
    real = [
        address
        for name, address in addresses.items()
        if not (name.startswith(_VIRTUAL) or address.is_loopback or address.is_link_local)
    ]
    return str(max(real, key=lambda address: address.is_private)) if real else None
