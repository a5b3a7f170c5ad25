"""`kala_manual`."""

import asyncio

from bot.agent.context import Context
from bot.core.tool import read_only, tool
from bot.features.manual.search import look_up


@read_only
@tool
async def kala_manual(ctx: Context, query: str) -> str:
    """How Kala works and is set up. Ask in English."""
    return await asyncio.to_thread(look_up, query)
