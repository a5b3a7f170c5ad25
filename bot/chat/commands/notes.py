"""/memory and /undo."""

from bot.agent.commands import command
from bot.agent.context import Context


@command("Show what I remember", "Lihat apa yang kuingat")
async def memory(ctx: Context, argument: str) -> str:
    recall = await ctx.services.notes.recall(ctx.asker, "")
    return f"{recall.user}\n\n{recall.memory}"


COMMANDS = (memory,)
ACTIONS = ()
