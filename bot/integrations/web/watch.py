"""A page or a feed, fetched only if it has changed, in the form in which it is compared."""

import hashlib
import re
from dataclasses import dataclass, replace
from html import unescape
from io import BytesIO

from bot.core.text import shorten
from bot.integrations.documents import extract_text
from bot.integrations.isolation import run_isolated
from bot.integrations.web.client import MAX_TEXT_CHARACTERS, PAGE_SECONDS
from bot.integrations.web.fetch import BadStatus, Download, fetch
from bot.integrations.web.guard import Guard
from bot.integrations.web.readable import followable, visible_text

MAX_ENTRIES = 1_000
SUMMARY_CHARACTERS = 400

_FEED = re.compile(rb"<(?:\w+:)?(?:rss|feed|RDF)[\s>]")
_HTML = re.compile(rb"<(?:!doctype html|html)[\s>]", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class PageVersion:
    """What tells that an address still holds the same."""

    etag: str = ""
    modified: str = ""
    digest: str = ""


@dataclass(frozen=True, slots=True)
class Watched:
    text: str = ""
    entries: dict[str, str] | None = None
    """For a feed, by id."""


async def fetch_if_changed(guard: Guard, url: str, known: PageVersion) -> tuple[PageVersion, Watched | None]:
    conditions = {"If-None-Match": known.etag, "If-Modified-Since": known.modified}
    try:
        download = await fetch(guard, url, headers={name: value for name, value in conditions.items() if value})
    except BadStatus as error:
        if error.status == 304 and known.digest:
            return known, None
        raise
    version = PageVersion(download.etag, download.modified, hashlib.sha256(download.body).hexdigest())
    if version.digest == known.digest:
        return version, None
    if download.body.startswith(b"%PDF-"):
        watched = Watched(await extract_text("page.pdf", download.body))
    else:
        watched = await run_isolated(parse, download, seconds=PAGE_SECONDS)
    return version, replace(watched, text=watched.text[:MAX_TEXT_CHARACTERS])


def parse(download: Download) -> Watched:
    """Servers label feeds in many ways, so the content decides."""
    head = download.body[:4096].replace(b"\0", b"")
    if _FEED.search(head) and not _HTML.search(head):
        return Watched(entries=_entries(download))
    return Watched(visible_text(download))


def _entries(download: Download) -> dict[str, str]:
    import feedparser  # type: ignore[import-untyped]

    charset = f"; charset={download.charset}" if download.charset else ""
    headers = {"content-type": f"application/xml{charset}", "content-location": download.url}
    entries = {}
    for entry in feedparser.parse(BytesIO(download.body), response_headers=headers).entries[:MAX_ENTRIES]:
        title, summary = (_without_tags(entry.get(part, "")) for part in ("title", "summary"))
        link = followable(entry.get("link", ""))
        entries[entry.get("id") or link or title or summary] = "\n".join(filter(None, [title, link, summary]))
    return entries


def _without_tags(html: str) -> str:
    return shorten(unescape(re.sub(r"</?[A-Za-z][^<>]*>", " ", html)), SUMMARY_CHARACTERS)
