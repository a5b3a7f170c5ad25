"""One turn of a chat: understand the message, route it, answer it, remember it."""

import time
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import Connection

from bot.agent.claims.correction import facts_of
from bot.agent.context import Context
from bot.agent.durable import Work
from bot.agent.flow import Order, flow
from bot.agent.metering import today
from bot.chat import summary
from bot.chat.addressee import chosen, dispatch, is_only_a_command
from bot.chat.answer import deliver, failed, for_history, think_aloud, told
from bot.chat.attachments import understand
from bot.chat.prompt import Opening, opening
from bot.core.chat import Button, Incoming
from bot.core.codec import dump
from bot.core.halt import Halted
from bot.core.loop import Outcome
from bot.core.messages import Fact, Message
from bot.core.route import Route
from bot.core.snapshot import KALA
from bot.core.taint import Exposure, addresses_in
from bot.store import history, usage
from bot.store.history import Conversation, LastTurn

AGAIN = "again"
MAX_HANDOFFS = 2


@dataclass(frozen=True)
class Turn(Order):
    FLOW = "turn"

    incoming: Incoming
    persona: str = ""
    """Set when the person has corrected the route."""


@dataclass(frozen=True, slots=True)
class _Routed:
    turn: LastTurn
    message: Message
    exposure: Exposure
    opening: Opening
    check_claims: bool = False
    """False for a run that version 0.1.0 began, whose tools did not report their effects."""


@flow
async def turn(ctx: Context, order: Turn) -> None:
    try:
        routed = await ctx.run.step("route", _Routed | None, lambda: _route(ctx, order), cancellable=False)
        if routed:
            await _answer(replace(ctx, exposure=routed.exposure), order, routed)
    except Halted as halted:
        await deliver(ctx, "", told(ctx, Outcome(halt=halted.halt)), _retry(ctx, order))


async def start_turn(ctx: Context, said: Incoming | str, persona: str = "") -> None:
    """From a button's action: answer this as the conversation's next message."""
    incoming = Incoming(ctx.run.id, ctx.asker.address, ctx.asker.user, said) if isinstance(said, str) else said
    asker = replace(ctx.asker, message_id=incoming.message_id if incoming.address.is_group else 0)
    await ctx.start(Turn(asker, incoming, persona).in_turn(f"again:{ctx.run.id}"))


async def _route(ctx: Context, order: Turn) -> _Routed | None:
    """None when the message needs no model call of its own."""
    began, address = time.time(), ctx.asker.address
    heard = await understand(ctx, order.incoming)
    if heard.answered:
        return None
    snapshot = await ctx.services.vault.snapshot()
    conversation, is_repeat = _before(await ctx.db.read(history.get, address), heard.text)
    if order.persona:
        route = chosen(snapshot, order.persona, heard.words)
    else:
        route = await dispatch(ctx, snapshot, conversation, heard.words, order.incoming.replied_to)
    last = LastTurn(ctx.asker.user, heard.words, route, route.personas[0] if route.mode == "persona" else KALA, began)
    if heard.text == heard.words and await is_only_a_command(ctx, snapshot, last):
        return None
    said = f"{ctx.asker.name}: {heard.text}" if address.is_group and ctx.asker.name else heard.text
    if not is_repeat:
        await ctx.db.write(_hear, ctx, heard.text, Message("user", said, images=heard.images), route)
    exposure = Exposure(heard.untrusted, private=True, addresses=addresses_in(heard.text))
    hint = f"\n\n(The router suggests {' and '.join(route.suggested)}; weigh that against your rules.)"
    message = Message("user", said + (hint if route.suggested else ""), images=heard.images)
    fan_out = next((feature.fan_out for feature in ctx.services.registry.features if feature.fan_out), None)
    if fan_out and route.mode in ("parallel", "sequence") and not heard.images and snapshot.policy.max_spawn_depth:
        await fan_out(replace(ctx, exposure=exposure), snapshot, last, conversation, heard.text)
        return None
    first = await opening(ctx, snapshot, last.speaker, conversation, message, ctx.services.registry.default_for("turn"))
    return _Routed(last, message, exposure, first, check_claims=True)


def _before(conversation: Conversation, text: str) -> tuple[Conversation, bool]:
    """The conversation before this message, which after a retry or a restart is its last entry already."""
    entries = conversation.entries
    if entries and not entries[-1].speaker and entries[-1].text == text:
        return replace(conversation, entries=entries[:-1]), True
    return conversation, False


def _hear(db: Connection, ctx: Context, text: str, message: Message, route: Route) -> None:
    if history.add(db, ctx.run.id, ctx.asker.address, "", text, [message]):
        usage.count_route(db, today(ctx.services.settings), ctx.asker.user, route.step)


async def _answer(ctx: Context, order: Turn, routed: _Routed) -> None:
    current = routed.opening
    request = routed.turn.text if routed.check_claims else None
    passes = [await think_aloud(ctx, current, request, _facts(order, []))]
    while successor := passes[-1].outcome.handoff:
        ctx = replace(ctx, exposure=passes[-1].exposure)
        current = await ctx.run.step(
            "handoff", Opening, partial(_hand_off, ctx, routed, successor, passes), cancellable=False
        )
        passes.append(await think_aloud(ctx, current, request, _facts(order, passes)))
    outcome = passes[-1].outcome
    speaker = current.brief.label if outcome.said or not outcome.halt else ""
    await deliver(ctx, speaker, told(ctx, outcome), _retry(ctx, order) if failed(outcome) else ())
    await ctx.db.write(_keep, ctx, routed.turn, current.brief.persona, passes, _facts(order, passes))


async def _hand_off(ctx: Context, routed: _Routed, successor: str, passes: list[Work]) -> Opening:
    conversation = await ctx.db.read(history.get, ctx.asker.address)
    asked = max((index for index, entry in enumerate(conversation.entries) if not entry.speaker), default=0)
    conversation = replace(conversation, entries=conversation.entries[:asked])
    chat_tools = ctx.services.registry.default_for("turn")
    tools = [name for name in chat_tools if name != "handoff" or len(passes) < MAX_HANDOFFS]
    return await opening(ctx, await ctx.services.vault.snapshot(), successor, conversation, routed.message, tools)


def _keep(db: Connection, ctx: Context, last: LastTurn, speaker: str, passes: list[Work], facts: list[Fact]) -> None:
    outcome, address = passes[-1].outcome, ctx.asker.address
    if outcome.messages:
        history.add(db, ctx.answer_key, address, speaker, outcome.said, for_history(outcome, facts))
    tools = tuple(call.name for each in passes for call, _ in each.outcome.trace)
    spent = sum((each.outcome.usage for each in passes), start=last.usage)
    finished = replace(
        last, speaker=speaker, seconds=time.time() - last.at, model=outcome.model, tools=tools, usage=spent
    )
    history.set_last_turn(db, address, finished)
    summary.start_if_due(db, ctx, urgent=passes[-1].overflowed)


def _facts(order: Turn, passes: list[Work]) -> list[Fact]:
    """What the turn has done. Code saves a received file, so the model may say so."""
    received = [Fact("changed", "Inbox")] if order.incoming.attachments else []
    return [*received, *(fact for each in passes for fact in facts_of(each.outcome))]


def _retry(ctx: Context, order: Turn) -> tuple[Button, ...]:
    return (Button(ctx.tr("🔁 Retry"), AGAIN, dump(Turn, order)),)
