"""HTTP connections to one provider."""

import asyncio
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx

from bot.config.values import LOOPBACK
from bot.core.threads import in_thread

MAX_IDLE = 64
KEEP_ALIVE_SECONDS = 50


class Connections:
    """A stack of one-connection clients. httpx's own pool scans all its connections for each request."""

    def __init__(self) -> None:
        self._idle: dict[tuple[str, str], list[httpx.AsyncClient]] = {}
        self._tls: asyncio.Future[ssl.SSLContext] | None = None
        self._trusting_nobody: ssl.SSLContext | None = None

    @asynccontextmanager
    async def client(self, url: httpx.URL) -> AsyncIterator[httpx.AsyncClient]:
        idle = self._idle.setdefault((url.scheme, url.host), [])
        client = idle.pop() if idle else await self._new(url)
        try:
            yield client
        finally:
            if len(idle) < MAX_IDLE:
                idle.append(client)
            else:
                await client.aclose()

    async def close(self) -> None:
        for idle in list(self._idle.values()):
            while idle:
                await idle.pop().aclose()

    async def _new(self, url: httpx.URL) -> httpx.AsyncClient:
        return httpx.AsyncClient(
            verify=await self._context(url),
            trust_env=url.host not in LOOPBACK,  # a proxy's loopback is not ours
            limits=httpx.Limits(keepalive_expiry=KEEP_ALIVE_SECONDS),
        )

    async def _context(self, url: httpx.URL) -> ssl.SSLContext:
        """Loading certificates is slow, so it happens once, and not at all for plain HTTP."""
        if url.scheme != "https":
            self._trusting_nobody = self._trusting_nobody or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            return self._trusting_nobody
        self._tls = self._tls or asyncio.ensure_future(in_thread(httpx.create_ssl_context))
        return await asyncio.shield(self._tls)
