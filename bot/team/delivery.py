"""Publishing from a tool, and turning events into errands, each exactly once."""

import asyncio
import time
from dataclasses import replace
from functools import partial

from bot.agent.brief import Budget
from bot.agent.context import Context
from bot.agent.orders import Errand
from bot.agent.services import Services
from bot.core.chat import Address, Asker
from bot.core.errors import ToolError
from bot.core.exposure import Exposure, addresses_in
from bot.core.markup import code
from bot.core.team import Snapshot
from bot.core.text import as_data, shorten
from bot.core.tool import Output, Tool, tool
from bot.store import board, events
from bot.store.events import Event
from bot.store.runs import Ticket
from bot.team.board import tree_of
from bot.team.channels import MAX_HOPS, Line, checked, line_for, lines
from bot.team.delegation import as_output, run_tasks
from bot.team.plan import TaskSpec, Text, plan

POLL_SECONDS = 1.0
"""How soon an event is noticed that another process put into SQLite."""
BATCH = 100
PRUNE_SECONDS = 3_600
KEY_SECONDS = 86_400
"""How long an expired event's key still makes a repeat harmless."""
BOARD_SECONDS = 30 * 86_400
# The chat's history keeps the start of an errand's text, so the payload must come after this much of Kala's own.
WAKING = (
    "An event has arrived on the channel {channel}, to which you subscribe. Nobody is waiting to answer questions. "
    "Deal with it as your note says, then tell the user briefly, in {language}, what came in and what you did about it."
)


@tool
async def publish(ctx: Context, channel: str, event: Text) -> str | Output:
    """Send an event. A direct channel returns its subscriber's reply."""
    snapshot = await ctx.services.vault.snapshot()
    line, payload = line_for(snapshot, channel), checked(event)
    if ctx.brief.hops >= MAX_HOPS:
        raise ToolError(f"Not published: events that cause events stop at a depth of {MAX_HOPS}. Tell the user.")
    if line.direct:
        return await _call(ctx, snapshot, line, payload)
    expires = time.time() + line.durability
    await ctx.db.write(events.publish, Event(line.id, ctx.key, payload, expires, tree_of(ctx), ctx.brief.hops))
    return f"Published. Subscribers: {', '.join(line.subscribers) or 'none yet'}."


def publisher(snapshot: Snapshot) -> Tool[Context]:
    """`publish`, with the channels in its description."""
    spec, listed = publish.spec(), ", ".join(f"{name} ({each.type})" for name, each in snapshot.policy.channels.items())
    return replace(publish, spec=lambda: replace(spec, description=f"{spec.description} Channels: {listed}."))


async def _call(ctx: Context, snapshot: Snapshot, line: Line, payload: str) -> Output:
    goal = f"Answer {ctx.brief.persona}'s message on the channel {line.name}."
    spec = TaskSpec(goal=goal, context=as_data("The message", payload), persona=line.subscribers[0])
    (task,) = plan(ctx, snapshot, [spec])
    brief, exposure = replace(task.brief, hops=ctx.brief.hops + 1), replace(ctx.exposure, tainted=True)
    return as_output(await run_tasks(ctx, [replace(task, brief=brief, exposure=exposure)], 1))


async def keep_delivering(services: Services) -> None:
    """For ever, in the bot. When the subscriptions change, every event that is still kept is looked at again."""
    db, done, next_prune = services.db, 0, 0.0
    known: tuple[Line, ...] = ()
    async for _ in db.changes(events.PUBLISHED, every=POLL_SECONDS):
        if (now := time.time()) > next_prune:
            next_prune = now + PRUNE_SECONDS
            await db.write(events.prune, now - KEY_SECONDS)
            await db.write(board.prune, now - BOARD_SECONDS)
        if not (latest := await db.read(events.latest)) or (owner := await services.access.owner()) is None:
            continue
        snapshot = await services.vault.snapshot()
        if (current := lines(snapshot)) != known:
            known, done = current, 0
        if latest > done and (asker := await services.access.asker(owner, Address(owner))):
            for line in known:
                await _deliver(services, asker, line, done, snapshot.policy.run_tokens)
            done = latest


async def _deliver(services: Services, asker: Asker, line: Line, after: int, tokens: int) -> None:
    if line.direct and len(line.subscribers) != 1:
        return
    for persona in line.subscribers:
        recipient = "" if line.direct else persona.casefold()  # a direct message is not sent again to a successor
        ticket = partial(_errand, asker, line, persona, tokens)
        while await services.db.write(events.deliver, line.id, recipient, after, BATCH, ticket) == BATCH:
            await asyncio.sleep(0)


def _errand(asker: Asker, line: Line, persona: str, tokens: int, seq: int, event: Event) -> Ticket:
    """A persona takes one channel's events in order."""
    waking = WAKING.format(channel=line.name, language=asker.language_name)
    text = f"{waking}\n\n{as_data('The event', event.payload)}"
    heading = f"📨 {code(line.name)} {code(shorten(event.payload, 80))}"
    # An address in a persona's event may be one that her model composed.
    exposure = Exposure(tainted=True, addresses=frozenset() if event.tree else addresses_in(event.payload))
    budget = Budget(tree=event.tree or f"event:{seq}", tree_tokens=tokens)
    order = Errand(asker, persona, text, heading, exposure, budget, event.hops + 1)
    return order.ticket(f"event:{seq}:{persona}", lane=f"channel:{line.id}:{persona}")
