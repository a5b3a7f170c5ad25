"""The `delegate_task` call that code makes, for a request that spans personas."""

from dataclasses import replace

from sqlalchemy import Connection

from bot.agent.context import Context
from bot.core.messages import Message
from bot.core.team import KALA, Snapshot
from bot.store import history
from bot.store.history import Conversation, LastTurn
from bot.team.delegation import start_batch
from bot.team.plan import TaskSpec, plan

EXCHANGE_CHARACTERS = 4_000


async def fan_out(ctx: Context, snapshot: Snapshot, turn: LastTurn, conversation: Conversation, text: str) -> None:
    if ctx.run.stopped:
        return
    earlier = [f"{entry.speaker or 'User'}: {entry.text[:EXCHANGE_CHARACTERS]}" for entry in conversation.entries[-2:]]
    ctx = replace(ctx, exposure=replace(ctx.exposure, confided=bool(earlier)))
    context = "\n".join([*earlier, f"The user's whole request, of which teammates do the other parts: {text}"])
    stages = tuple(
        plan(ctx, snapshot, [TaskSpec(goal=each.goal, context=context, persona=each.persona) for each in stage], number)
        for number, stage in enumerate(turn.route.stages)
    )
    await start_batch(ctx, stages, snapshot.policy.max_concurrent_children)
    await ctx.db.write(_keep, ctx, turn)


def _keep(db: Connection, ctx: Context, turn: LastTurn) -> None:
    note = Message("assistant", f"(Delegated to {', '.join(turn.route.personas)}. Their results will follow.)")
    history.add(db, ctx.answer_key, ctx.asker.address, KALA, "", [note])
    history.set_last_turn(db, ctx.asker.address, replace(turn, tools=("delegate_task",)))
