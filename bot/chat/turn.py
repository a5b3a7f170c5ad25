"""One turn of a chat: understand the message, route it, answer it, remember it."""

import time
from dataclasses import dataclass, field, replace
from functools import partial

from sqlalchemy import Connection

from bot.agent.claims.correction import facts_of
from bot.agent.context import Context
from bot.agent.durable import AgentResult
from bot.agent.flow import RunInput, flow
from bot.agent.metering import today
from bot.chat import summary
from bot.chat.addressee import chosen, dispatch, is_only_a_command
from bot.chat.answer import deliver, failed, for_history, reply_text, stream_answer
from bot.chat.attachments import resolve_attachments
from bot.chat.carryover import with_work_done
from bot.chat.prompt import PreparedPrompt, prepare_prompt
from bot.core.chat import Button, Incoming
from bot.core.codec import dump, stored_as
from bot.core.halt import Halted
from bot.core.loop import Outcome
from bot.core.messages import Fact, Message
from bot.core.route import Route
from bot.core.snapshot import KALA
from bot.core.taint import Taint, addresses_in
from bot.store import history, usage
from bot.store.history import Conversation, LastTurn

AGAIN = "again"
MAX_HANDOFFS = 2


@dataclass(frozen=True)
class Turn(RunInput):
    FLOW = "turn"
    FROM_PERSON = True

    incoming: Incoming
    persona: str = ""
    """Set when the person has corrected the route."""


@dataclass(frozen=True, slots=True)
class _Routed:
    turn: LastTurn
    message: Message
    taint: Taint = field(metadata=stored_as("exposure"))
    prepared: PreparedPrompt = field(metadata=stored_as("opening"))
    check_claims: bool = False
    """False for a run that version 0.1.0 began, whose tools did not report their effects."""


@flow
async def turn(ctx: Context, inputs: Turn) -> None:
    try:
        routed = await ctx.run.step("route", _Routed | None, lambda: _route(ctx, inputs), cancellable=False)
        if routed:
            await _answer(replace(ctx, taint=routed.taint), inputs, routed)
    except Halted as halted:
        await deliver(ctx, "", reply_text(ctx, Outcome(halt=halted.halt)), _retry(ctx, inputs))


async def start_turn(ctx: Context, said: Incoming | str, persona: str = "") -> None:
    """From a button's action: answer this as the conversation's next message."""
    incoming = Incoming(ctx.run.id, ctx.conversation_id, ctx.requester.user, said) if isinstance(said, str) else said
    requester = replace(ctx.requester, message_id=incoming.message_id if incoming.conversation_id.is_group else 0)
    await ctx.start(Turn(requester, incoming, persona).in_turn(f"again:{ctx.run.id}"))


async def _route(ctx: Context, inputs: Turn) -> _Routed | None:
    """None when the message needs no model call of its own."""
    began, conversation_id = time.time(), ctx.conversation_id
    heard = await resolve_attachments(ctx, inputs.incoming)
    if heard.answered:
        return None
    snapshot = await ctx.services.vault.snapshot(patient=ctx.requester.owner)  # the owner expects to see their edit
    conversation, is_repeat = _before(await ctx.db.read(history.get, conversation_id), heard.text)
    if inputs.persona:
        route = chosen(snapshot, inputs.persona, heard.words)
    else:
        route = await dispatch(ctx, snapshot, conversation, heard.words, inputs.incoming.replied_to)
    last = LastTurn(
        ctx.requester.user, heard.words, route, route.personas[0] if route.mode == "persona" else KALA, began
    )
    if heard.text == heard.words and await is_only_a_command(ctx, snapshot, last):
        return None
    said = f"{ctx.requester.name}: {heard.text}" if conversation_id.is_group and ctx.requester.name else heard.text
    if not is_repeat:
        await ctx.db.write(_save_user_message, ctx, heard.text, Message("user", said, images=heard.images), route)
    taint = Taint(heard.untrusted, private=True, addresses=addresses_in(heard.text))
    hint = f"\n\n(The router suggests {' and '.join(route.suggested)}; weigh that against your rules.)"
    message = Message("user", said + (hint if route.suggested else ""), images=heard.images)
    fan_out = next((feature.fan_out for feature in ctx.services.registry.features if feature.fan_out), None)
    if fan_out and route.mode in ("parallel", "sequence") and not heard.images and snapshot.policy.max_spawn_depth:
        await fan_out(replace(ctx, taint=taint), snapshot, last, conversation, heard.text)
        return None
    first = await prepare_prompt(
        ctx, snapshot, last.speaker, conversation, message, ctx.services.registry.default_for("turn")
    )
    return _Routed(last, message, taint, first, check_claims=True)


def _before(conversation: Conversation, text: str) -> tuple[Conversation, bool]:
    """The conversation before this message, which after a retry or a restart is its last entry already."""
    entries = conversation.entries
    if entries and not entries[-1].speaker and entries[-1].text == text:
        return replace(conversation, entries=entries[:-1]), True
    return conversation, False


def _save_user_message(db: Connection, ctx: Context, text: str, message: Message, route: Route) -> None:
    if history.add(db, ctx.run.id, ctx.conversation_id, "", text, [message]):
        usage.count_route(db, today(ctx.services.settings), ctx.requester.user, route.step)


async def _answer(ctx: Context, inputs: Turn, routed: _Routed) -> None:
    current = routed.prepared
    request = routed.turn.text if routed.check_claims else None
    passes = [await stream_answer(ctx, current, request, _facts(inputs, []))]
    while successor := passes[-1].outcome.handoff:
        ctx = replace(ctx, taint=passes[-1].taint)
        current = await ctx.run.step(
            "handoff", PreparedPrompt, partial(_hand_off, ctx, routed, successor, passes), cancellable=False
        )
        passes.append(await stream_answer(ctx, current, request, _facts(inputs, passes)))
    outcome = passes[-1].outcome
    speaker = current.agent.label if outcome.said or not outcome.halt else ""
    await deliver(ctx, speaker, reply_text(ctx, outcome), _retry(ctx, inputs) if failed(outcome) else ())
    await ctx.db.write(_save_answer, ctx, routed.turn, current.agent.persona, passes, _facts(inputs, passes))


async def _hand_off(ctx: Context, routed: _Routed, successor: str, passes: list[AgentResult]) -> PreparedPrompt:
    conversation = await ctx.db.read(history.get, ctx.conversation_id)
    asked = max((index for index, entry in enumerate(conversation.entries) if not entry.speaker), default=0)
    conversation = replace(conversation, entries=conversation.entries[:asked])
    chat_tools = ctx.services.registry.default_for("turn")
    tools = [name for name in chat_tools if name != "handoff" or len(passes) < MAX_HANDOFFS]
    message = with_work_done(routed.message, [each.outcome for each in passes])
    return await prepare_prompt(ctx, await ctx.services.vault.snapshot(), successor, conversation, message, tools)


def _save_answer(
    db: Connection, ctx: Context, last: LastTurn, speaker: str, passes: list[AgentResult], facts: list[Fact]
) -> None:
    outcome, conversation_id = passes[-1].outcome, ctx.conversation_id
    if kept := for_history(ctx, last.text, passes, facts):
        history.add(db, ctx.answer_key, conversation_id, speaker, outcome.said, kept)
    tools = tuple(call.name for each in passes for call, _ in each.outcome.trace)
    spent = sum((each.outcome.usage for each in passes), start=last.usage)
    finished = replace(
        last, speaker=speaker, seconds=time.time() - last.at, model=outcome.model, tools=tools, usage=spent
    )
    history.set_last_turn(db, conversation_id, finished)
    summary.start_if_due(db, ctx, urgent=passes[-1].overflowed)


def _facts(inputs: Turn, passes: list[AgentResult]) -> list[Fact]:
    """What the turn has done. Code saves a received file, so the model may say so."""
    received = [Fact("changed", "Inbox")] if inputs.incoming.attachments else []
    return [*received, *(fact for each in passes for fact in facts_of(each.outcome))]


def _retry(ctx: Context, inputs: Turn) -> tuple[Button, ...]:
    return (Button(ctx.tr("🔁 Retry"), AGAIN, dump(Turn, inputs)),)
