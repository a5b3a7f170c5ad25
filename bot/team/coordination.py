"""The `team` toolset, and the flows and the background job behind it."""

import asyncio
from collections.abc import Sequence
from typing import Any

from bot.agent.context import Context
from bot.agent.orders import Flow
from bot.agent.services import Services
from bot.core.tool import Tool

FLOWS: tuple[Flow[Any], ...] = ()


async def offer(ctx: Context) -> Sequence[Tool[Context]]:
    return ()


async def keep_delivering(services: Services) -> None:
    await asyncio.Event().wait()
