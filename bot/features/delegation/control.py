"""Listing, steering and stopping subagents, for the model and for the user alike."""

from sqlalchemy import Connection

from bot.agent.context import Context
from bot.core.chat import Asker
from bot.core.errors import ToolError
from bot.features.delegation.status import Node, tree
from bot.locale import msg
from bot.store import runs, steps


def visible(db: Connection, asker: Asker) -> list[Node]:
    """The tasks that this person has under way in this conversation."""
    mine = (record for record in runs.unfinished(db, asker.address) if record.user == asker.user)
    return tree(db, [record.id for record in mine if record.parent is None])


async def steer(ctx: Context, id: str, message: str) -> Node:
    if not message.strip():
        raise ToolError(msg("Say what it should do differently."))
    node = await find(ctx, id)
    await ctx.db.write(steps.steer, node.id, ctx.key, message)
    return node


async def stop(ctx: Context, id: str) -> Node:
    node = await find(ctx, id)
    await ctx.db.write(runs.stop, node.id)
    return node


async def find(ctx: Context, id: str) -> Node:
    """By its id, the end of its id, or its persona's name."""
    wanted = id.strip().casefold()
    live = [node for node in await ctx.db.read(visible, ctx.asker) if node.live]
    found = [node for node in live if node.id.endswith(wanted) or node.persona.casefold() == wanted]
    if len(found) != 1:
        running = ", ".join(f"{node.persona} {node.short_id}" for node in live) or "-"
        raise ToolError(
            msg("{id!r} doesn't name exactly one running subagent. Running: {running}", id=id, running=running)
        )
    return found[0]
