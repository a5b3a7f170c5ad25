"""/undo."""

from bot.agent.context import Context
from bot.agent.feature import command
from bot.core.markup import code
from bot.locale import msg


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
    }
    return wording[undone.outcome]
