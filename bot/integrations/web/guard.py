"""The SSRF guard. A host is resolved once and the connection uses the checked address, against DNS rebinding."""

import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from bot.core.errors import ToolError
from bot.core.threads import wait_in_thread

MAX_URL_CHARACTERS = 8_000
MAX_ADDRESSES_TRIED = 4
CONNECT_SECONDS = 8
PORTS = {"http": 80, "https": 443}

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_ALSO_PRIVATE = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2001::/23")))
"""Ranges that some Python versions call global, and Azure's host agent."""


class Refused(ToolError):
    def __init__(self, host: str, port: int) -> None:
        name = shown(f"[{host}]" if ":" in host else host)
        super().__init__(
            f"Refused: {name} is a private, loopback or link-local address. "
            f"The owner can allow it by adding {name}:{port} to KALA_WEB_ALLOW_HOSTS."
        )


class Guard:
    def __init__(self, allowed: Iterable[str] = ()) -> None:
        self._allowed = set(map(_allowance, allowed))

    def screen(self, address: str) -> str:
        """Parse the URL, and refuse it if its scheme or literal address is not allowed. No DNS lookup is made."""
        url = complete(address)
        host, port = endpoint(url)
        self._check(host, port, [number] if (number := numeric(host)) else [])
        return url

    async def resolve(self, host: str, port: int) -> list[str]:
        """Resolve a host to IP addresses, IPv4 first. It is refused if any of them is private."""
        found = [number] if (number := numeric(host)) else await _look_up(host, port)
        self._check(host, port, found)
        return [str(address) for address in sorted(found, key=lambda address: address.version)][:MAX_ADDRESSES_TRIED]

    def _check(self, host: str, port: int, addresses: Iterable[IPv4Address | IPv6Address]) -> None:
        name = _canonical(host)
        if not self._allowed & {(name, None), (name, port)} and not all(map(is_public, addresses)):
            raise Refused(host, port)


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        wrapped = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
        if wrapped:
            return is_public(wrapped)
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in net for net in _ALSO_PRIVATE)


def numeric(host: str) -> IPv4Address | IPv6Address | None:
    """Parse an IP literal in any form that resolvers take: 127.1, 0x7f000001, 2130706433."""
    with suppress(ValueError):
        return ip_address(host)
    with suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(host.removesuffix(".")))
    return None


def complete(address: str) -> str:
    """Parse a URL, adding the scheme if it was left out."""
    address = address.strip()
    has_scheme = re.match(r"[A-Za-z][A-Za-z0-9+.-]*:(?![0-9]+(?:[/?#]|$))", address)
    return address if has_scheme else f"https://{address.removeprefix('//')}"


def endpoint(url: str) -> tuple[str, int]:
    if len(url) > MAX_URL_CHARACTERS:
        raise ToolError(f"The address is over {MAX_URL_CHARACTERS:,} characters long.")
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme not in PORTS:
            raise ToolError("Refused: only http and https addresses can be opened.")
        if parts.hostname and url.isprintable() and not re.search(r"[\s\\]", parts.netloc):
            return parts.hostname, parts.port or PORTS[parts.scheme]
    raise ToolError("That is not a web address. Write all of it, such as https://example.com/page.")


def shown(host: str) -> str:
    """The host as errors show it: kept short, since a redirect could use it to inject a prompt."""
    return re.sub(r"[^\w.:\[\]-]", "", host)[:64]


async def _look_up(host: str, port: int) -> list[IPv4Address | IPv6Address]:
    try:
        answers = await wait_in_thread(lambda: socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    except (OSError, ValueError):
        raise ToolError(f"The host {shown(host)} was not found. Check its spelling.") from None
    return list(dict.fromkeys(ip_address(answer[4][0]) for answer in answers))


def _allowance(entry: str) -> tuple[str, int | None]:
    """Parse an allow-list entry: a host, `host:port` or a URL. Anything else matches no host."""
    with suppress(ValueError):
        return str(ip_address(entry)), None
    with suppress(ValueError):
        parts = urlsplit(entry if "//" in entry else f"//{entry}")
        return _canonical(parts.hostname or entry), parts.port
    return entry, None


def _canonical(host: str) -> str:
    with suppress(ValueError):
        return str(ip_address(host))
    with suppress(UnicodeError):
        host = host.encode("idna").decode()
    return host.lower().removesuffix(".")
