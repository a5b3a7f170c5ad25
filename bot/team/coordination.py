"""The `team` toolset."""

from collections.abc import Sequence

from bot.agent.context import Context
from bot.core.tool import Tool


async def offer(ctx: Context) -> Sequence[Tool[Context]]:
    return ()
