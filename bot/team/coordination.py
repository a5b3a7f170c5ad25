"""The `team` toolset, and the flows and the background job behind it."""

from collections.abc import Sequence
from typing import Any

from bot.agent.context import Context
from bot.agent.orders import Flow
from bot.core.tool import Tool
from bot.team.board import board_read, board_write
from bot.team.delivery import keep_delivering, publisher
from bot.team.orders import Merge
from bot.team.panel import ask_panel, panel
from bot.team.roundtable.graph import deliberate, roundtable

__all__ = ["FLOWS", "keep_delivering", "offer"]

FLOWS: tuple[Flow[Any], ...] = (deliberate, panel)


async def offer(ctx: Context) -> Sequence[Tool[Context]]:
    if ctx.run.record.flow == Merge.FLOW and ctx.brief.hops:
        return ()  # a merge has no part in its event's budget, so what it started would get a fresh one
    snapshot = await ctx.services.vault.snapshot()
    publishing = [publisher(snapshot)] if snapshot.policy.channels and ctx.asker.trusted else []
    return [board_read, board_write, *publishing, *([] if ctx.brief.depth else [ask_panel, roundtable])]
