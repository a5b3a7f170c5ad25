"""Turning what falls due into runs, each exactly once."""

import logging
import time

from bot.agent.flow import Errand
from bot.agent.services import Services
from bot.core.chat import TERMINAL, Address, Asker
from bot.core.markup import plain
from bot.core.taint import Exposure, addresses_in
from bot.core.text import shorten
from bot.core.waiting import happens
from bot.features.schedule import wording
from bot.features.schedule.deliver import LATE_AFTER_SECONDS, Ring
from bot.features.schedule.times import next_firing
from bot.features.schedule.zones import follow
from bot.store import reminders
from bot.store.reminders import Reminder
from bot.store.runs import Ticket

POLL_SECONDS = 3.0
"""How soon a reminder is noticed that another process put into SQLite."""
TERMINAL_HEAD_START = 1.0
"""The bot waits this long with a reminder from the terminal, so that a terminal that is still open gets it."""

log = logging.getLogger(__name__)


async def keep_time(services: Services) -> None:
    """For ever. A terminal fires only what was set in a terminal; the bot fires everything."""
    began, terminal = time.time(), services.console
    if terminal is None:
        await _follow_settings(services)
    with services.db.signals.listening(reminders.CHANGED) as changed:
        while True:
            changed.clear()
            wake = time.time() + POLL_SECONDS
            for reminder in await services.db.read(reminders.due_by, wake, only_terminal=terminal is not None):
                due = reminder.due + (TERMINAL_HEAD_START if reminder.chat == TERMINAL and not terminal else 0)
                if due > time.time():
                    wake = min(wake, due)
                else:
                    await _fire(services, reminder, terminal, began)
            await happens(changed, within=wake - time.time())


async def _follow_settings(services: Services) -> None:
    """KALA_TIMEZONE, or the machine's zone, may have changed since the last start."""
    for user, chat in await services.db.read(reminders.owners):
        if asker := await services.access.asker(await _whose(services, user, chat), Address(chat)):
            await services.db.write(follow, asker, time.time())


async def _fire(services: Services, reminder: Reminder, terminal: Address | None, began: float) -> None:
    user, address = await _whose(services, reminder.user, reminder.chat), terminal or reminder.address
    if address.chat == TERMINAL and not terminal:
        if not await services.access.owner():
            return  # it waits for a terminal, or for an owner to pair
        address = Address(user)
    asker, now = await services.access.asker(user, address, reminder.language), time.time()
    if asker is None:
        log.info("Reminder %d is not sent, because its user is no longer allowed.", reminder.id)
    late = reminder.due < max(began, now - LATE_AFTER_SECONDS)
    following = next_firing(reminder.cron, reminder.zone, now) if reminder.cron else None
    await services.db.write(reminders.fire, reminder, following, _ticket(reminder, asker, late) if asker else None)
    if following and asker and asker.zone != reminder.zone:  # the zone changed while this was overdue
        await services.db.write(follow, asker, now)


async def _whose(services: Services, user: int, chat: int) -> int:
    """What was set in a terminal is the owner's, even if they paired only later."""
    return (await services.access.owner() or user) if chat == TERMINAL else user


def _ticket(reminder: Reminder, asker: Asker, late: bool) -> Ticket:
    """It has a lane of its own, so it neither waits for a busy chat nor holds one up."""
    lane = f"reminder:{reminder.id}"
    id = f"{lane}:{reminder.due:.0f}"
    if not reminder.persona:
        return Ring(asker, reminder.text, reminder.due, late).ticket(id, lane=lane)
    remark = f"\n*{wording.lateness(asker, reminder.due)}*" if late else ""
    heading = f"⏰ {plain(shorten(reminder.text, wording.SUMMARY_CHARACTERS))}{remark}"
    exposure = Exposure(addresses=addresses_in(reminder.text))
    return Errand(asker, reminder.persona, reminder.text, heading, exposure, hops=1).ticket(id, lane=lane)
