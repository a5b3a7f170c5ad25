"""The roundtable's graph, and the ways to start it."""

from dataclasses import dataclass, replace
from typing import get_args

from bot.agent.config import Brief
from bot.agent.context import Context
from bot.agent.explain import explain
from bot.agent.flow import Order, flow
from bot.agent.prompt import roster
from bot.core.codec import dump
from bot.core.halt import Halted
from bot.core.taint import Exposure
from bot.features.roundtable.approval import APPROVE, CANCEL, CHANGE, approval
from bot.features.roundtable.nodes import Table
from bot.features.roundtable.report import Gist, Report, hit_run_cap
from bot.features.roundtable.types import Role, Terms
from bot.features.team.participants import asking, conclude, prompt_of


@dataclass(frozen=True)
class Roundtable(Order):
    FLOW = "roundtable"

    question: str
    approve: tuple[str, ...]
    """The tools that needed a tap for whoever called it."""
    exposure: Exposure


async def convene(ctx: Context, question: str) -> None:
    """Within a step. The run has a lane of its own, so the chat goes on."""
    order = Roundtable(asking(ctx.asker, question), question.strip(), ctx.brief.approve, ctx.exposure)
    await ctx.start(order.ticket(f"roundtable:{ctx.key}"))


@flow
async def deliberate(ctx: Context, order: Roundtable) -> str | None:
    ctx = replace(ctx, brief=Brief(approve=order.approve), exposure=order.exposure.passed_on(order.question))
    try:
        terms = await ctx.run.step("terms", Terms, lambda: _terms(ctx, order.question))
        if report := await _graph(Table(ctx, terms)):
            await conclude(ctx, "Roundtable", order.question, report.for_chat(), report.for_vault())
            return dump(Gist, report.gist())
        await ctx.post(ctx.tr("The roundtable is cancelled."), ctx.answer_key)
    except Halted as halted:
        if halted.halt.reason == "stopped":
            await ctx.services.surface.discard(ctx.answer_key, ctx.asker.address)
        else:
            await ctx.post(explain(halted.halt, ctx.asker), ctx.answer_key)
    return None


async def _graph(table: Table) -> Report | None:
    """None when the plan is turned down."""
    report = Report(table.ctx.asker, table.terms, table.visits)
    steps = await table.planner()
    if hit_run_cap(table.visits[-1]):
        return report
    while (answer := await approval(table, steps)) != APPROVE:
        if answer == CANCEL:
            return None
        steps = await table.planner(steps, answer.removeprefix(CHANGE))
    claims = await table.workers(steps)
    if not claims:
        return report
    claims, objections = await table.critic(claims)
    claims = await table.consensus(claims)
    written = await table.writer(claims)
    return replace(report, claims=claims, objections=objections, written=written)


async def _terms(ctx: Context, question: str) -> Terms:
    snapshot = await ctx.services.vault.snapshot()
    prompts = {role: prompt_of(__package__, role, snapshot, ctx.asker) for role in get_args(Role)}
    called = (name for each in snapshot.personas for name in (each.name, each.command, *each.aliases))
    names = {name.casefold(): persona.name for name in called if (persona := snapshot.persona(name))}
    caps = snapshot.policy.roundtable_node_tokens, snapshot.policy.roundtable_run_tokens
    return Terms(question, prompts, roster(snapshot), names, *caps)
