"""The `memory` toolset."""

from collections.abc import Sequence

from bot.agent.context import Context
from bot.core.tool import Tool, tool
from bot.vault import layout


@tool
async def remember(ctx: Context, fact: str) -> str:
    """Keep one lasting fact."""
    await ctx.services.notes.append(ctx.asker, ctx.key, layout.MEMORY, f"- {' '.join(fact.split())}")
    return "Remembered."


async def offer(ctx: Context) -> Sequence[Tool[Context]]:
    return (remember,)
