"""`delegate_task`, and the batches that carry it out while the chat stays free."""

import json
from collections.abc import Sequence
from functools import partial

from bot.agent.context import Context
from bot.agent.orders import flow
from bot.core.errors import ToolError
from bot.core.exposure import Exposure
from bot.core.tool import Output, tool
from bot.store import runs
from bot.team.orders import Batch, Merge, Result, Task, as_json, exposure_after
from bot.team.plan import Names, Role, Schema, Specs, TaskSpec, Text, plan
from bot.team.status import StatusMessage


@tool
async def delegate_task(
    ctx: Context,
    goal: str = "",
    context: Text = "",
    persona: str = "",
    toolsets: Names = None,
    role: Role = "leaf",
    output_schema: Schema = None,
    owns: Names = None,
    tasks: Specs = None,
) -> str | Output:
    """Run a subagent on `goal`, or several at once with `tasks`. Each sees only its goal and context. toolsets: notes,
    web, browser, terminal, team. owns: notes or board keys that it alone may write."""
    shared = TaskSpec(
        goal=goal, context=context, persona=persona, toolsets=toolsets, role=role, output_schema=output_schema
    )
    specs = [shared.model_copy(update=task.model_dump(exclude_unset=True)) for task in tasks or ()]
    snapshot = await ctx.services.vault.snapshot()
    if ctx.brief.depth >= snapshot.policy.max_spawn_depth:
        raise ToolError("max_spawn_depth in SOUL.md allows no subagents here. Do the work yourself.")
    planned = plan(ctx, snapshot, specs or [shared.model_copy(update={"owns": owns})])
    width = snapshot.policy.max_concurrent_children
    if ctx.brief.depth:
        return as_output(await run_tasks(ctx, planned, width))
    await start_batch(ctx, (planned,), width)
    started = [{"id": task.id, "toolsets": task.brief.toolsets} for task in planned]
    note = "Their results will arrive in a later message. Don't wait or poll: tell the user in one line."
    return json.dumps({"status": "started", "tasks": started, "note": note}, ensure_ascii=False)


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
        latest = await ctx.run.step("stage", tuple[Result, ...], partial(_stage, ctx, order, tasks, status), firm=True)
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
