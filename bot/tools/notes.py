"""The `notes` toolset."""

from collections.abc import Sequence

from bot.agent.context import Context
from bot.core.tool import Fact, Output, Tool, tool


@tool
async def read_note(ctx: Context, path: str) -> Output:
    """Read a note."""
    note = await ctx.services.notes.read(ctx.asker, path)
    text = f"path: {note.path}\nversion: {note.version}\n\n{note.text}"
    return Output(text, private=True, facts=(Fact("read", note.path),))


@tool
async def write_note(ctx: Context, path: str, content: str, base_version: str | None = None) -> Output:
    """Create a note, or overwrite one you have read."""
    note = await ctx.services.notes.write(ctx.asker, ctx.key, path, content, base_version)
    return Output(f"Saved {note.path}\nversion: {note.version}", facts=(Fact("wrote", note.path),))


async def offer(ctx: Context) -> Sequence[Tool[Context]]:
    return read_note, write_note
