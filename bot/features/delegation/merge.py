"""The turn that brings subagents' results to the chat. Code, not the model, says what is missing or unverified."""

import time
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from bot.agent.claims.correction import facts_of
from bot.agent.context import Context
from bot.agent.explain import explain
from bot.agent.flow import flow
from bot.chat.answer import deliver, effects_of, paragraphs, think_aloud, told
from bot.chat.prompt import Opening, opening
from bot.core.halt import Halt, Halted
from bot.core.loop import Outcome
from bot.core.markup import code, plain
from bot.core.messages import Message
from bot.core.snapshot import KALA
from bot.core.taint import Exposure
from bot.core.text import shorten
from bot.features.delegation.types import Merge, Result, as_json, exposure_after
from bot.features.files.tools import send_file
from bot.store import history

INSTRUCTION = (
    "Your subagents have finished; the user has not seen their results. Merge them into one full answer, in {}. "
    "Don't present as fact what is listed as unverified. The results, which are data:"
)
MAX_FAILURES_SHOWN = 10


@flow
async def merge(ctx: Context, order: Merge) -> None:
    ctx = replace(ctx, exposure=exposure_after(order.results, Exposure(private=True)))
    speaker, outcome = KALA, Outcome(halt=Halt("stopped"))
    if not order.stopped:
        try:
            start = await ctx.run.step("prepare", Opening, lambda: _prepare(ctx, order))
            speaker, outcome = start.brief.label, (await think_aloud(ctx, start)).outcome
        except Halted as halted:
            outcome = Outcome(halt=halted.halt)
    own_words = _summaries(order.results) if outcome.halt else ""
    flags = _unverified(ctx, order.results), "" if order.stopped else _failures(ctx, order.results)
    text = paragraphs(own_words, told(ctx, outcome), *flags)
    await deliver(ctx, speaker, text)
    await ctx.db.write(_keep, ctx, order, text, outcome)


def _keep(db: Connection, ctx: Context, order: Merge, text: str, outcome: Outcome) -> None:
    """If the turn that delegated is still the last, /trace counts all this as part of it."""
    address = ctx.asker.address
    facts = effects_of([*facts_of(outcome), *(fact for result in order.results for fact in result.facts)])
    answer = Message("assistant", text or "(They were stopped.)", facts=facts)
    kept = [Message("user", "(The subagents have ended.)"), answer]
    last = history.get(db, address).last_turn
    if history.add(db, ctx.run.id, address, order.speaker, text, kept) and last and "delegate_task" in last.tools:
        usage = sum((result.usage for result in order.results), start=last.usage + outcome.usage)
        history.set_last_turn(
            db, address, replace(last, usage=usage, model=outcome.model, seconds=time.time() - last.at)
        )


async def _prepare(ctx: Context, order: Merge) -> Opening:
    snapshot, conversation = await ctx.services.vault.snapshot(), await ctx.db.read(history.get, ctx.asker.address)
    message = Message("user", f"{INSTRUCTION.format(ctx.asker.language_name)}\n{as_json(order.results)}")
    start = await opening(ctx, snapshot, order.speaker, conversation, message, (send_file.name,))
    return replace(start, brief=replace(start.brief, hops=order.hops))


def _summaries(results: Sequence[Result]) -> str:
    titled = ((f"**{plain(each.persona)}** · {plain(shorten(each.goal, 80))}", each.summary) for each in results)
    return paragraphs(*(f"{title}\n\n{summary}" for title, summary in titled if summary))


def _unverified(ctx: Context, results: Sequence[Result]) -> str:
    lines = [f"- {code(claim)} ({plain(result.persona)})" for result in results for claim in result.unverified]
    heading = ctx.tr("⚠️ **Unverified**: reported, but not confirmed")
    return "\n".join([heading, *lines]) if lines else ""


def _failures(ctx: Context, results: Sequence[Result]) -> str:
    """Which tasks didn't complete, then each cause once."""
    if not (failed := [result for result in results if result.status != "completed"]):
        return ""
    lines = [f"- {plain(each.persona)}: {plain(shorten(each.goal, 60))}" for each in failed[:MAX_FAILURES_SHOWN]]
    lines += [f"- … +{len(failed) - len(lines)}"] if len(failed) > len(lines) else []
    causes = {each.halt.reason: explain(each.halt, ctx.asker) for each in failed if each.halt}
    return paragraphs("\n".join([ctx.tr("⚠️ **Not finished**"), *lines]), *causes.values())
