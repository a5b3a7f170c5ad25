"""Which tools an agent has at this moment. A tool that can't apply is not offered."""

from collections.abc import Awaitable, Callable, Sequence

from bot.agent.context import Context
from bot.core.errors import ToolError
from bot.core.tool import Output, Tool, tool
from bot.store import runs
from bot.team import coordination
from bot.team.control import subagents
from bot.team.delegation import delegate_task
from bot.tools import browser, files, mcp, memory, notes, schedule, terminal, web

Tools = Sequence[Tool[Context]]


@tool
async def handoff(ctx: Context, persona: str) -> Output:
    """Let a teammate whose field this is answer the message instead of you."""
    snapshot = await ctx.services.vault.snapshot()
    if not (name := snapshot.speaker(persona)):
        raise ToolError(f"There is no {persona!r}. Choose from: {', '.join(snapshot.names)}.")
    if name == ctx.brief.persona:
        raise ToolError(f"You are {name}. Answer the message yourself.")
    return Output(f"{name} takes over.", handoff=name)


def _always(only: Tool[Context]) -> Callable[[Context], Awaitable[Tools]]:
    async def offer(ctx: Context) -> Tools:
        return [only]

    return offer


async def _while_there_are_any(ctx: Context) -> Tools:
    return [subagents] if await ctx.db.read(runs.has_children, ctx.asker.address, ctx.asker.user) else []


_OFFERS: dict[str, Callable[[Context], Awaitable[Tools]]] = {
    "notes": notes.offer,
    "memory": memory.offer,
    "schedule": schedule.offer,
    "terminal": terminal.offer,
    "web": web.offer,
    "browser": browser.offer,
    "team": coordination.offer,
    "handoff": _always(handoff),
    "delegate_task": _always(delegate_task),
    "send_file": files.offer,
    "subagents": _while_there_are_any,
}


async def toolbox(ctx: Context) -> Tools:
    toolsets = dict.fromkeys(ctx.brief.toolsets)
    tools = [each for name in toolsets if name in _OFFERS for each in await _OFFERS[name](ctx)]
    return [*tools, *await mcp.offer(ctx)] if toolsets.keys() - _OFFERS.keys() else tools
