"""The one way to a model: through the ledger."""

from contextlib import aclosing
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from bot.agent.context import Context
from bot.core.events import Emit, ignore
from bot.core.halt import Halted
from bot.core.model import Model, ModelError, Reply, Request
from bot.core.team import Policy
from bot.core.text import storable
from bot.locale import ENGLISH
from bot.settings import Settings
from bot.store import ledger
from bot.store.ledger import Cap, Entry, Quote, Reservation


async def call_model(ctx: Context, model: Model, request: Request, emit: Emit = ignore) -> Reply:
    """Within a step: reserve, call and settle. Raises Halted for a cap that is reached or a model that fails."""
    redact = ctx.services.redact
    if redact(whole := "\n".join(message.text for message in request.messages)) != whole:
        request = replace(request, messages=[replace(each, text=redact(each.text)) for each in request.messages])
    policy, quote = (await ctx.services.vault.snapshot()).policy, Quote(request.estimate())
    if policy.daily_usd is not None:
        quote = Quote(quote.prompt, await model.price(quote.prompt, 0), await model.price(0, 1))
    reservation = await _reserve(ctx, policy, model.name, quote)
    limit = min(filter(None, (request.max_tokens, reservation.max_tokens)), default=None)
    try:
        reply = await model.complete(replace(request, max_tokens=limit), emit)
    except ModelError as error:
        await ctx.db.write(ledger.settle, reservation, error.model, error.usage)
        raise Halted(error.fault, storable(redact(str(error)))) from None
    except BaseException:
        await ctx.db.write(ledger.write_off, ctx.run.id)
        raise
    await ctx.db.write(ledger.settle, reservation, reply.model, reply.usage)
    calls = tuple(replace(call, arguments=storable(call.arguments)) for call in reply.message.calls)
    return replace(reply, message=replace(reply.message, text=storable(reply.message.text), calls=calls))


async def transcribe(ctx: Context, audio: bytes, filename: str) -> str:
    """Within a step. English is only Kala's default, and a provider told to expect it would translate other speech."""
    reservation = await _reserve(ctx, (await ctx.services.vault.snapshot()).policy, "transcription", Quote(0))
    try:
        likely = None if ctx.asker.language == ENGLISH else ctx.asker.language
        heard = await ctx.services.models.transcribe(audio, filename, likely)
    except BaseException:
        await ctx.db.write(ledger.write_off, ctx.run.id)
        raise
    await ctx.db.write(ledger.settle, reservation, heard.model, heard.usage)
    return heard.text


def today(settings: Settings) -> str:
    return datetime.now(ZoneInfo(settings.zone)).date().isoformat()


async def _reserve(ctx: Context, policy: Policy, model: str, quote: Quote) -> Reservation:
    budget = ctx.brief.budget
    caps = (
        Cap("task", budget.task_tokens),
        Cap("tree", budget.tree_tokens),
        Cap("day", policy.daily_tokens),
        Cap("day", policy.daily_usd, "usd"),
        Cap("user", None if ctx.asker.owner else policy.guest_daily_tokens),
    )
    day = today(ctx.services.settings)
    entry = Entry(day, ctx.asker.user, ctx.run.id, budget.task, budget.tree, ctx.brief.persona, model)
    async with aclosing(ctx.db.changes(ledger.SETTLED, every=1)) as changes:
        while True:
            await anext(changes)
            if reservation := await ctx.db.write(ledger.reserve, entry, quote, caps):
                return reservation
