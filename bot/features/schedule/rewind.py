"""Bringing reminders and jobs back from the future, after the clock has stepped back."""

import asyncio
import logging
import time
from dataclasses import replace
from functools import cache

from sqlalchemy import Connection

from bot.agent.services import Services
from bot.core.clock import SLACK_SECONDS, ClockWatch
from bot.core.rhythm import next_firing
from bot.features.schedule.clock import POLL_SECONDS
from bot.store import reminders

log = logging.getLogger(__name__)


async def follow_clock(services: Services) -> None:
    clock = ClockWatch()
    while True:
        if clock.stepped_back() and (moved := await services.db.write(rewind)):
            log.warning("The clock has stepped back, so %d reminders were set again by the new time.", moved)
        await asyncio.sleep(POLL_SECONDS)


def rewind(db: Connection) -> int:
    """None may be further away than its next round, or than its whole wait. One that names a time keeps it."""
    now, moved = time.time(), 0
    next_round = cache(next_firing)
    for reminder in reminders.relative(db):
        latest = next_round(reminder.cron, reminder.zone, now) if reminder.cron else now + reminder.wait
        if latest and reminder.due > latest + SLACK_SECONDS:
            reminders.move(db, replace(reminder, due=latest))
            moved += 1
    return moved
