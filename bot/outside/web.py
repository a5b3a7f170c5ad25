"""The web as the tools see it. HTTP and parsing are imported on first use."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from bot.core.errors import ToolError
from bot.outside.guard import Guard

MAX_TEXT_CHARACTERS = 1_000_000
KEPT_PAGES = 8
KEPT_SECONDS = 600


@dataclass(frozen=True, slots=True)
class Page:
    url: str
    """Where the redirects ended."""
    text: str
    fetched: float = field(default_factory=time.monotonic)


class Web:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._recent: dict[str, Page] = {}

    async def read(self, url: str, read_pdf: Callable[[bytes], Awaitable[str]], *, again: bool = False) -> Page:
        """The page's text. `again` takes the copy that was just read, so that its parts fit together."""
        from bot.outside.fetch import MAX_BYTES, fetch
        from bot.outside.readable import readable

        if again and (page := self._recent.get(url)) and time.monotonic() - page.fetched < KEPT_SECONDS:
            return page
        download = await fetch(self._guard, url)
        if not download.body.startswith(b"%PDF-") and download.media_type != "application/pdf":
            text = await asyncio.to_thread(readable, download)
        elif download.cut:
            raise ToolError(f"The PDF is over the size limit of {MAX_BYTES // 10**6} MB.")
        else:
            text = await read_pdf(download.body)
        if download.cut or len(text) > MAX_TEXT_CHARACTERS:
            text = f"[Over the size limit, so the end is left out.]\n{text[:MAX_TEXT_CHARACTERS]}"
        self._recent.pop(url, None)
        self._recent[url] = page = Page(download.url, text)
        if len(self._recent) > KEPT_PAGES:
            del self._recent[next(iter(self._recent))]
        return page

    async def reachable(self, url: str) -> bool:
        from bot.outside.fetch import fetch

        try:
            await fetch(self._guard, url, limit=0)
        except ToolError:
            return False
        return True
