"""Running tasks in the background while the chat stays free, for `delegate_task`, a fan-out or `kala spawn`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import Connection

from bot.agent.context import Context
from bot.agent.flow import Order, flow
from bot.core.codec import dump
from bot.core.halt import Halted
from bot.core.messages import Message
from bot.core.snapshot import KALA, Snapshot
from bot.core.taint import Exposure
from bot.core.tool import Output
from bot.features.delegation.plan import TaskSpec, plan
from bot.features.delegation.status import StatusMessage
from bot.features.delegation.types import Batch, Merge, Result, Task, as_json, exposure_after
from bot.store import history, runs
from bot.store.history import Conversation, LastTurn

EXCHANGE_CHARACTERS = 4_000


async def run_tasks(ctx: Context, tasks: Sequence[Task], width: int, lane: str = "") -> tuple[Result, ...]:
    """Within a step: run tasks as this run's children, and wait for them. Tasks in one lane share its width."""
    ids = [task.id for task in tasks]
    await ctx.start(*(task.queued(ctx.run.id, lane or ctx.run.id, width) for task in tasks))
    async with ctx.run.waiting():
        stored = await ctx.db.until(ctx.run.id, lambda db: runs.results(db, ctx.run.id, ids))
    return tuple(task.result(each) for task, each in zip(tasks, stored, strict=True))


def as_output(results: Sequence[Result]) -> Output:
    exposure = exposure_after(results, Exposure())
    facts = tuple(fact for result in results for fact in result.facts)
    return Output(
        as_json(results), untrusted=exposure.tainted, private=exposure.private, facts=facts, found=exposure.addresses
    )


async def start_batch(ctx: Context, stages: tuple[tuple[Task, ...], ...], width: int) -> None:
    """Within a step. The first stage is queued here, so that it can be listed and steered at once."""
    id = f"batch:{ctx.key}"
    order = Batch(ctx.asker, stages, ctx.brief.persona, width, ctx.brief.hops)
    await ctx.start(order.ticket(id), *(task.queued(id, str(ctx.asker.address), width) for task in stages[0]))


@flow
async def batch(ctx: Context, order: Batch) -> None:
    status = StatusMessage(ctx)
    results: tuple[Result, ...] = ()
    latest: tuple[Result, ...] = ()
    for stage in order.stages:
        tasks = [task.after(latest) for task in stage] if latest else stage
        latest = await ctx.run.step(
            "stage", tuple[Result, ...], partial(_stage, ctx, order, tasks, status), cancellable=False
        )
        results += latest
        if not any(result.status == "completed" for result in latest):
            break  # the next stage would have nothing to build on
    skipped = [task for stage in order.stages for task in stage][len(results) :]
    error = "Not started, because the step before it did not complete."
    results += tuple(Result(task.id, task.brief.persona, task.goal, "interrupted", error=error) for task in skipped)
    record = await ctx.db.read(runs.get, ctx.run.id)
    merge = Merge(ctx.asker, order.speaker, results, stopped=bool(record and record.stop), hops=order.hops)
    await ctx.start(merge.in_turn(f"merge:{ctx.run.id}"))
    await status.refresh()


async def _stage(ctx: Context, order: Batch, tasks: Sequence[Task], status: StatusMessage) -> tuple[Result, ...]:
    async with status.kept_current():
        return await run_tasks(ctx, tasks, order.width, lane=str(ctx.asker.address))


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


@dataclass(frozen=True)
class Spawn(Order):
    FLOW = "spawn"

    spec: TaskSpec


@flow
async def spawn(ctx: Context, order: Spawn) -> str:
    async def run() -> Result:
        (result,) = await run_tasks(ctx, plan(ctx, await ctx.services.vault.snapshot(), [order.spec]), width=1)
        return result

    try:
        result = await ctx.run.step("spawn", Result, run)
    except Halted as halted:
        result = Result("", order.spec.persona, order.spec.goal, "failed", error=halted.halt.detail)
    return dump(Result, result)
