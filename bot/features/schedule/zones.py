"""A person's time zone, and the reminders that follow it."""

import time
from dataclasses import replace

from sqlalchemy import Connection

from bot.agent.context import Context
from bot.agent.feature import action
from bot.core.chat import Button, Requester
from bot.core.rhythm import next_firing
from bot.features.schedule import wording
from bot.features.schedule.times import same_clock_time
from bot.store import people, reminders
from bot.store.reminders import Reminder

SECOND_THOUGHTS_SECONDS = 600
"""How long a reminder that has moved with the zone would move again, in case the choice was a slip."""

_OFFERED = {"WIB": "Asia/Jakarta", "WITA": "Asia/Makassar", "WIT": "Asia/Jayapura"}


def zone_buttons() -> tuple[Button, ...]:
    return tuple(Button(label, choose_zone.name, zone) for label, zone in _OFFERED.items())


def zone_offer(requester: Requester) -> str:
    return requester.tr(
        "This time zone is only the server's. If yours differs, tap it, or send /timezone and your city."
    )


@action
async def choose_zone(ctx: Context, zone: str, post_key: str) -> str:
    return await change_zone(ctx, zone)


async def change_zone(ctx: Context, zone: str) -> str:
    """Returns what to tell the person."""
    requester, now = replace(ctx.requester, zone=zone), time.time()

    def change(db: Connection) -> list[Reminder]:
        people.change(db, requester.user, zone=zone)
        followed = follow(db, requester, now)
        return [reminder for reminder in reminders.visible(db, requester) if reminder.id in followed]

    followed = await ctx.db.write(change)
    done = ctx.tr("🌏 Your time zone is set. It is now {time}.", time=wording.when(requester, now // 60 * 60))
    return "\n\n".join([done, *(wording.entry(requester, r) for r in followed)])


def follow(db: Connection, requester: Requester, now: float) -> set[int]:
    """Move to this person's zone whatever keeps to their clock, and return the ids. What is overdue stays due."""
    pending = (reminder for reminder in reminders.of(db, requester) if reminder.due > now)
    following = [reminder for reminder in pending if reminder.cron or reminder.movable_until > now]
    for reminder in following:
        if reminder.zone != requester.zone:
            reminders.move(db, _in_zone(reminder, requester.zone, now))
    return {reminder.id for reminder in following}


def _in_zone(reminder: Reminder, zone: str, now: float) -> Reminder:
    if reminder.cron:
        return replace(reminder, zone=zone, due=next_firing(reminder.cron, zone, now) or reminder.due)
    due = same_clock_time(reminder.due, reminder.zone, zone)
    if due <= now:  # that time has passed there, so the person can't have meant it
        return replace(reminder, movable_until=now + SECOND_THOUGHTS_SECONDS)
    return replace(reminder, zone=zone, due=due, movable_until=now + SECOND_THOUGHTS_SECONDS)
