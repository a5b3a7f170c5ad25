"""The tools that search the vault."""

from bot.agent.context import Context
from bot.core.tool import Output, read_only, tool

MAX_HITS = 8


@read_only
@tool
async def search_notes(ctx: Context, query: str) -> Output:
    """Search the vault."""
    notes = ctx.services.notes
    hits = [hit for hit in await notes.search(ctx.requester, query, MAX_HITS) if not _is_closed(ctx, hit.path)]
    lines = [f"- {hit.path}: {hit.excerpt}".removesuffix(": ") for hit in hits] or ["No notes match. Try other words."]
    if not await notes.is_indexed():
        lines.append("[The vault is still being indexed, so notes may be missing here. read_note finds them by name.]")
    untrusted = any(notes.written_by_others(ctx.requester, hit.path) for hit in hits)
    return Output("\n".join(lines), private=bool(hits), untrusted=untrusted)


def _is_closed(ctx: Context, path: str) -> bool:
    return ctx.agent.depth > 0 and ctx.services.notes.is_memory(ctx.requester, path)
