"""Work that a clock or an event starts, and notices from Kala herself."""

from dataclasses import dataclass, replace

from bot.agent.claims.correction import facts_of
from bot.agent.config import Budget
from bot.agent.context import Context
from bot.agent.flow import Errand, Notice, flow
from bot.chat.answer import deliver, effects_of, paragraphs, think_aloud, told
from bot.chat.prompt import Opening, opening
from bot.core.errors import KalaError
from bot.core.halt import Halted
from bot.core.loop import Outcome
from bot.core.messages import Message
from bot.core.text import shorten
from bot.store import history
from bot.store.history import Conversation


@dataclass(frozen=True, slots=True)
class _Start:
    opening: Opening
    seconds: float
    check_claims: bool = False
    """False for a run that version 0.1.0 began, whose tools did not report their effects."""


@flow
async def errand(ctx: Context, order: Errand) -> None:
    ctx = replace(ctx, exposure=replace(order.exposure, private=True))
    try:
        start = await ctx.run.step("prepare", _Start, lambda: _prepare(ctx, order))
        ctx.run.time_limit = start.seconds
        done = await think_aloud(ctx, start.opening, order.text if start.check_claims else None)
        speaker, outcome = start.opening.brief.label, done.outcome
    except Halted as halted:
        speaker, outcome = "", Outcome(halt=halted.halt)
    if text := told(ctx, outcome):
        answer = Message("assistant", text, facts=effects_of(facts_of(outcome)))
        kept = [Message("user", f"(This ran by itself: {shorten(order.text, 200)})"), answer]
        await ctx.db.write(history.add, ctx.run.id, ctx.asker.address, order.persona, text, kept)
    await deliver(ctx, speaker, text and paragraphs(order.heading, text))


async def _prepare(ctx: Context, order: Errand) -> _Start:
    snapshot = await ctx.services.vault.snapshot()
    if not snapshot.speaker(order.persona):
        raise KalaError(f"{order.persona} is no longer on the team. Turn her on with /team, or cancel this job.")
    policy, message = snapshot.policy, Message("user", order.text)
    start = await opening(
        ctx, snapshot, order.persona, Conversation(), message, ctx.services.registry.default_for("background")
    )
    budget = order.budget or Budget(tree=ctx.run.id, tree_tokens=policy.run_tokens)
    budget = replace(budget, task=ctx.run.id, task_tokens=budget.task_tokens or policy.task_tokens)
    brief = replace(start.brief, budget=budget, hops=order.hops)
    return _Start(replace(start, brief=brief), policy.task_seconds, check_claims=True)


@flow
async def notice(ctx: Context, order: Notice) -> None:
    await ctx.post(order.text)
