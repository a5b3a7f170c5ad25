"""Web search, through the owner's SearXNG server or else ddgs."""

import asyncio
import json
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import urlencode

from bot.core.errors import ToolError
from bot.core.text import shorten
from bot.outside.fetch import FETCH_SECONDS, BadStatus, fetch
from bot.outside.guard import MAX_URL_CHARACTERS, Guard

MAX_HITS = 8
MAX_QUERY_CHARACTERS = 500

_USE_SEARXNG = "Try again later. The owner can set KALA_SEARCH_URL to a SearXNG server."
_ENABLE_JSON = "Check KALA_SEARCH_URL, and that the server's settings.yml lists json under search.formats."


@dataclass(frozen=True, slots=True)
class Hit:
    title: str
    url: str
    snippet: str


async def search(query: str, server: str | None) -> list[Hit]:
    query = " ".join(query.split())
    if not 0 < len(query) <= MAX_QUERY_CHARACTERS:
        raise ToolError(f"Give a query of 1 to {MAX_QUERY_CHARACTERS} characters.")
    if server:
        return await _searxng(query, server)
    try:
        return await asyncio.wait_for(asyncio.to_thread(_ddgs, query), FETCH_SECONDS)
    except TimeoutError:
        raise ToolError(f"The search engines took too long. {_USE_SEARXNG}") from None


async def _searxng(query: str, server: str) -> list[Hit]:
    url = f"{server.removesuffix('/search')}/search?{urlencode({'q': query, 'format': 'json'}, errors='replace')}"
    try:
        download = await fetch(Guard([server]), url)
        return _hits(json.loads(download.body)["results"], "url", "content")
    except BadStatus as error:
        advice = "Try again later." if error.status == 429 or error.status >= 500 else _ENABLE_JSON
        raise ToolError(f"SearXNG failed. {error} {advice}") from None
    except ToolError as error:
        raise ToolError(f"SearXNG failed. {error} Check KALA_SEARCH_URL.") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ToolError(f"SearXNG's answer holds no results in JSON. {_ENABLE_JSON}") from None


def _ddgs(query: str) -> list[Hit]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    try:
        return _hits(DDGS().text(query, max_results=MAX_HITS), "href", "body")
    except DDGSException as error:
        if str(error).startswith("No results"):
            return []
        raise ToolError(f"The search engines refused the query, or can't be reached. {_USE_SEARXNG}") from None


def _hits(results: Iterable[object], url: str, snippet: str) -> list[Hit]:
    hits = [
        Hit(shorten(str(found.get("title") or ""), 150), found[url], shorten(str(found.get(snippet) or ""), 300))
        for found in results
        if isinstance(found, dict) and isinstance(found.get(url), str) and len(found[url]) <= MAX_URL_CHARACTERS
    ]
    return hits[:MAX_HITS]
