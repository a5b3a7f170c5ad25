"""Work that a clock or an event starts, and notices from Kala herself."""

from dataclasses import dataclass, replace

from bot.agent.brief import Budget
from bot.agent.context import Context
from bot.agent.orders import Errand, Notice, flow
from bot.chat.answer import deliver, paragraphs, think_aloud, told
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


@flow
async def errand(ctx: Context, order: Errand) -> None:
    ctx = replace(ctx, exposure=replace(order.exposure, private=True))
    try:
        start = await ctx.run.step("prepare", _Start, lambda: _prepare(ctx, order))
        ctx.run.time_limit = start.seconds
        speaker, outcome = start.opening.brief.label, (await think_aloud(ctx, start.opening)).outcome
    except Halted as halted:
        speaker, outcome = "", Outcome(halt=halted.halt)
    if text := told(ctx, outcome):
        kept = [Message("user", f"(This ran by itself: {shorten(order.text, 200)})"), Message("assistant", text)]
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
    return _Start(replace(start, brief=replace(start.brief, budget=budget, hops=order.hops)), policy.task_seconds)


@flow
async def notice(ctx: Context, order: Notice) -> None:
    await ctx.post(order.text)
