"""The tools that search the vault."""

import json
from contextlib import suppress
from datetime import datetime
from itertools import accumulate
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator

from bot.agent.context import Context
from bot.core.errors import ToolError
from bot.core.messages import Fact
from bot.core.text import shorten
from bot.core.tool import Output, read_only, tool
from bot.features.notes.embedding import meaning_of
from bot.store.catalog import Selection
from bot.vault.search import fields
from bot.vault.search.listing import FoundNote
from bot.vault.search.results import shown

MAX_LISTED = 50
MAX_LIST_CHARS = 8000
MAX_CONDITIONS = 20
MAX_SHOWN_VALUE_CHARS = 120

_STILL_INDEXING = "[The vault is still being indexed, so notes may be missing here. read_note finds them by name.]"


def _as_list(given: object) -> object:
    """Models also send one item by itself, or the list as JSON in a string."""
    if isinstance(given, str) and given.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(given)
    return [given] if isinstance(given, str) else given


Texts = Annotated[tuple[str, ...], BeforeValidator(_as_list)]


@read_only
@tool
async def search_notes(ctx: Context, query: str) -> Output:
    """Get the vault's best passages."""
    notes = ctx.services.notes
    vector = await meaning_of(ctx, query)
    passages = await notes.passages(ctx.requester, query, lambda path: not _is_closed(ctx, path), vector)
    parts = [shown(passages) or "No notes match. Try other words."]
    if not await notes.is_indexed():
        parts.append(_STILL_INDEXING)
    elif backlog := await notes.index_backlog():
        parts.append(f"[{backlog} are still being indexed.]")
    paths = dict.fromkeys(passage.path for passage in passages)
    untrusted = any(notes.written_by_others(ctx.requester, path) for path in paths)
    facts = tuple(Fact("read", path) for path in paths)
    return Output("\n\n".join(parts), private=bool(paths), untrusted=untrusted, facts=facts)


@read_only
@tool
async def find_notes(
    ctx: Context,
    folder: str = "",
    tag: str = "",
    where: Texts = (),
    contains: str = "",
    since: str = "",
    show: Texts = (),
) -> Output:
    """List notes. where: ["a=x","b<2031-02"]; show: properties."""
    notes, zone = ctx.services.notes, ZoneInfo(ctx.requester.zone)
    today = datetime.now(zone).date()
    tests = [*(f"tags={each}" for each in tag.replace(",", " ").split()), *filter(str.strip, where)]
    if len(tests) > MAX_CONDITIONS or any(test.count("|") > MAX_CONDITIONS for test in tests):
        raise ToolError(f"Give at most {MAX_CONDITIONS} conditions and tags, and as many choices in each.")
    conditions = [fields.condition(test, today) for test in tests]
    changed = fields.start_of(since, today).replace(tzinfo=zone).timestamp() if since.strip() else None
    selection = Selection(folder=folder, since=changed, conditions=conditions)
    found = await notes.find(ctx.requester, selection, contains, MAX_LISTED)
    listed = [note for note in found.notes if not _is_closed(ctx, note.path)]
    total = found.total - (len(found.notes) - len(listed))
    asked = [fields.key_of(name) for names in show for name in names.split(",") if name.strip()]
    keys = list(dict.fromkeys(asked or (condition.key for condition in conditions)))
    lines = _first_lines([_line(note, keys, excerpt=bool(contains) or not (where or show)) for note in listed])
    heading = f"{'' if found.exact else 'At least '}{total} note{'' if total == 1 else 's'}"
    if len(lines) < total:
        heading += f"; the {len(lines)} last changed are shown. Narrow the search for the rest"
    elif not total and where:
        heading += ". To see the values in use, name the property in `show` and leave out `where`"
    notice = [] if await notes.is_indexed() else [_STILL_INDEXING]
    untrusted = any(notes.written_by_others(ctx.requester, note.path) for note in listed)
    return Output("\n".join([f"{heading}.", *lines, *notice]), private=bool(listed), untrusted=untrusted)


def _line(note: FoundNote, keys: list[str], *, excerpt: bool) -> str:
    values = {key: shorten(", ".join(note.fields[key]), MAX_SHOWN_VALUE_CHARS) for key in keys if key in note.fields}
    parts = [note.path, *(f"{key}: {value}" for key, value in values.items()), note.excerpt if excerpt else ""]
    return f"- {' | '.join(filter(None, parts))}"


def _first_lines(lines: list[str]) -> list[str]:
    ends = accumulate(map(len, lines), initial=0)
    return [line for line, before in zip(lines, ends, strict=False) if before < MAX_LIST_CHARS]


def _is_closed(ctx: Context, path: str) -> bool:
    return ctx.agent.depth > 0 and ctx.services.notes.is_memory(ctx.requester, path)
