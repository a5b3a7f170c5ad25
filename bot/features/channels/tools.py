"""`publish`."""

import time
from dataclasses import replace

from bot.agent.context import Context
from bot.agent.feature import Tools
from bot.core.errors import ToolError
from bot.core.messages import Fact
from bot.core.snapshot import Snapshot
from bot.core.text import as_data
from bot.core.tool import Output, tool
from bot.features.channels.subscriptions import MAX_HOPS, Line, checked, line_for
from bot.features.delegation.batch import as_output, run_tasks
from bot.features.delegation.plan import TaskSpec, Text, plan
from bot.features.team.tools import tree_of
from bot.store import events
from bot.store.events import Event


@tool
async def publish(ctx: Context, channel: str, event: Text) -> Output:
    """Send an event. A direct channel returns its subscriber's reply."""
    snapshot = await ctx.services.vault.snapshot()
    line, payload = line_for(snapshot, channel), checked(event)
    if ctx.brief.hops >= MAX_HOPS:
        raise ToolError(f"Not published: events that cause events stop at a depth of {MAX_HOPS}. Tell the user.")
    if line.direct:
        reply = await _call(ctx, snapshot, line, payload)
        return replace(reply, facts=(*reply.facts, Fact("sent", line.name)))
    expires = time.time() + line.durability
    await ctx.db.write(events.publish, Event(line.id, ctx.key, payload, expires, tree_of(ctx), ctx.brief.hops))
    said = f"Published. Subscribers: {', '.join(line.subscribers) or 'none yet'}."
    return Output(said, facts=(Fact("sent", line.name),))


async def offer(ctx: Context) -> Tools:
    """`publish`, with the channels in its description."""
    channels = (await ctx.services.vault.snapshot()).policy.channels
    if not (channels and ctx.asker.trusted):
        return []
    spec, listed = publish.spec(), ", ".join(f"{name} ({each.type})" for name, each in channels.items())
    return [replace(publish, spec=lambda: replace(spec, description=f"{spec.description} Channels: {listed}."))]


async def _call(ctx: Context, snapshot: Snapshot, line: Line, payload: str) -> Output:
    goal = f"Answer {ctx.brief.persona}'s message on the channel {line.name}."
    spec = TaskSpec(goal=goal, context=as_data("The message", payload), persona=line.subscribers[0])
    (task,) = plan(ctx, snapshot, [spec])
    brief, exposure = replace(task.brief, hops=ctx.brief.hops + 1), replace(ctx.exposure, tainted=True)
    return as_output(await run_tasks(ctx, [replace(task, brief=brief, exposure=exposure)], 1))
