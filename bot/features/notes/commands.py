"""/undo."""

from bot.agent.context import Context
from bot.agent.feature import command
from bot.core.markup import code
from bot.locale import msg
from bot.store import note_edits

MAX_NAMED = 10


@command(msg("Take back my last change to a note"))
async def undo(ctx: Context, argument: str) -> str:
    undone = await ctx.services.notes.undo(ctx.requester, ctx.key)
    if undone is None:
        return ctx.tr("There is nothing to undo.")
    wording = {
        "restored": ctx.tr("↩️ Undone: {path} is as it was.", path=code(undone.path)),
        "removed": ctx.tr("↩️ Undone: I deleted {path}, which I had made.", path=code(undone.path)),
        "edited since": ctx.tr(
            "{path} was edited after I wrote it, so I left it alone. Another /undo goes on to my change before that.",
            path=code(undone.path),
        ),
        "moved back": ctx.tr("↩️ Undone: {path} is back where it was.", path=code(undone.path)),
        "taken": ctx.tr(
            "Something else is at {path} now, so I moved nothing back. Another /undo goes on to my change before that.",
            path=code(undone.path),
        ),
        "gone": ctx.tr(
            "{path} is no longer where I put it, so I can't bring it back. Another /undo goes on to my change before "
            "that.",
            path=code(undone.path),
        ),
    }
    lines = [wording[undone.outcome]]
    if paths := ", ".join(map(code, undone.unmended[:MAX_NAMED])):
        lines.append(ctx.tr("⚠️ I could not put the links back in {paths}.", paths=paths))
    if left := await ctx.db.read(note_edits.left_to_undo, ctx.key):
        lines.append(ctx.tr("Changes left from the same request: {count}. Send /undo for the next.", count=left))
    return "\n".join(lines)
