"""A plain reminder as it arrives: no model call, and buttons for Done and Snooze."""

import time
from dataclasses import dataclass

from bot.agent.context import Context
from bot.agent.feature import action
from bot.agent.flow import RunInput, flow
from bot.core.chat import Button, Post
from bot.core.markup import plain
from bot.core.messages import Message
from bot.core.snapshot import KALA
from bot.core.text import shorten
from bot.features.schedule import wording
from bot.store import history, reminders
from bot.store.reminders import Reminder

LATE_AFTER_SECONDS = 30
REVISED_CHARACTERS = 1_000


@dataclass(frozen=True)
class Ring(RunInput):
    FLOW = "reminder"
    STOPPABLE = False

    text: str
    due: float
    late: bool = False


@flow
async def ring(ctx: Context, inputs: Ring) -> None:
    async def deliver() -> bool:
        late = inputs.late or time.time() - inputs.due > LATE_AFTER_SECONDS
        remark = f"\n\n*{wording.lateness(ctx.requester, inputs.due)}*" if late else ""
        said = Message("assistant", f"⏰ Reminder: {inputs.text}")
        await ctx.db.write(history.add, ctx.run.id, ctx.conversation_id, KALA, said.text, [said])
        await ctx.post(Post(f"⏰ {plain(inputs.text)}{remark}", buttons=_buttons(ctx, inputs.text)))
        return late

    await ctx.run.step("ring", bool, deliver, cancellable=False)


@action
async def reminder_done(ctx: Context, text: str, post_key: str) -> None:
    await ctx.revise(f"✅ {_brief(text)}", post_key)


@action
async def snooze(ctx: Context, argument: str, post_key: str) -> None:
    minutes, _, text = argument.partition(" ")
    later = await ctx.db.write(
        reminders.add, Reminder.of(ctx.requester, ctx.key, text, time.time() + 60 * int(minutes))
    )
    until = ctx.tr("Snoozed until {time}.", time=wording.when(ctx.requester, later.due))
    await ctx.revise(f"💤 {_brief(text)}\n\n{until}", post_key)


def _buttons(ctx: Context, text: str) -> tuple[Button, ...]:
    return (
        Button(ctx.tr("✅ Done"), reminder_done.name, text),
        Button(ctx.tr("💤 Snooze 10 min"), snooze.name, f"10 {text}"),
        Button(ctx.tr("💤 1 hour"), snooze.name, f"60 {text}"),
    )


def _brief(text: str) -> str:
    return plain(shorten(text, REVISED_CHARACTERS))
