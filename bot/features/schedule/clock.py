"""Turning the reminders that fall due into runs, each exactly once."""

import asyncio
import logging
import time
from collections import defaultdict

from sqlalchemy import Connection

from bot.agent.services import Services
from bot.core.chat import CONSOLE, ConversationId, Requester
from bot.core.rhythm import next_firing
from bot.core.waiting import happens
from bot.features.schedule.deliver import LATE_AFTER_SECONDS, Digest, Ring
from bot.features.schedule.zones import follow
from bot.store import reminders, runs
from bot.store.reminders import Reminder
from bot.store.runs import NewRun

POLL_SECONDS = 3.0
"""How soon a reminder is noticed that another process put into SQLite."""
CONSOLE_HEAD_START = 1.0
"""The bot waits this long with a reminder from the console, so that a console that is still open gets it."""
MAX_OVERDUE_ONE_BY_ONE = 4
"""More overdue reminders than this, for one person in one chat, arrive as a digest."""
DIGEST_PAUSE_SECONDS = 0.1
"""Digests fall due together after a restart, just when people are waiting for answers."""

log = logging.getLogger(__name__)


async def keep_time(services: Services) -> None:
    """For ever. A console fires only what was set in a console; the bot fires everything."""
    began, console = time.time(), services.console
    if console is None:
        await _follow_settings(services)
    with services.db.signals.listening(reminders.CHANGED) as changed:
        while True:
            changed.clear()
            wake = time.time() + POLL_SECONDS
            by_recipient = defaultdict[tuple[int, ConversationId], list[Reminder]](list)
            for reminder in await services.db.read(reminders.due_by, wake, only_console=console is not None):
                due = due_here(reminder, console)
                if due > time.time():
                    wake = min(wake, due)
                else:
                    by_recipient[reminder.user, reminder.conversation_id].append(reminder)
            for batch in by_recipient.values():
                await _fire(services, batch, began)
            await happens(changed, within=min(wake - time.time(), POLL_SECONDS))


def due_here(reminder: Reminder, console: ConversationId | None) -> float:
    return reminder.due + (CONSOLE_HEAD_START if reminder.chat == CONSOLE and not console else 0)


async def recipient(services: Services, reminder: Reminder) -> tuple[int, ConversationId] | None:
    """Who gets it, and where. None while it waits for a console, or for an owner to pair."""
    user = await _whose(services, reminder.user, reminder.chat)
    if services.console or reminder.chat != CONSOLE:
        return user, services.console or reminder.conversation_id
    return (user, ConversationId(user)) if await services.access.owner() else None


async def _follow_settings(services: Services) -> None:
    """KALA_TIMEZONE, or the machine's zone, may have changed since the last start."""
    for user, chat in await services.db.read(reminders.owners):
        if requester := await services.access.requester(await _whose(services, user, chat), ConversationId(chat)):
            await services.db.write(follow, requester, time.time())


async def _fire(services: Services, batch: list[Reminder], began: float) -> None:
    """Fire what is due for one person in one conversation."""
    first = batch[0]
    if not (found := await recipient(services, first)):
        return
    user, conversation_id = found
    requester, now = await services.access.requester(user, conversation_id, first.language), time.time()
    if requester is None:
        log.info("%d reminders are not sent, because user %d is no longer allowed.", len(batch), user)
    late_before = max(began, now - LATE_AFTER_SECONDS)
    overdue = {reminder.id: reminder for reminder in batch if reminder.due < late_before}
    digested = overdue if len(overdue) > MAX_OVERDUE_ONE_BY_ONE else {}
    if digested:
        await asyncio.sleep(DIGEST_PAUSE_SECONDS)
        await services.db.write(_fire_as_digest, list(digested.values()), requester, now)
    for reminder in batch:
        if reminder.id not in digested:
            new_run = _new_run(reminder, requester, reminder.due < late_before) if requester else None
            await services.db.write(reminders.fire, reminder, _following(reminder, now), new_run)
    if requester and any(reminder.cron and reminder.zone != requester.zone for reminder in batch):
        await services.db.write(follow, requester, now)  # the zone changed while these were overdue


def _fire_as_digest(db: Connection, overdue: list[Reminder], requester: Requester | None, now: float) -> None:
    fired = reminders.advance(db, {reminder: _following(reminder, now) for reminder in overdue})
    if fired and requester:
        digest = Digest(requester, tuple((reminder.due, reminder.text) for reminder in fired))
        runs.add(db, digest.new_run(f"digest:{fired[0].id}:{fired[0].due:.0f}"))


def _following(reminder: Reminder, now: float) -> float | None:
    return next_firing(reminder.cron, reminder.zone, now) if reminder.cron else None


async def _whose(services: Services, user: int, chat: int) -> int:
    """What was set in a console is the owner's, even if they paired only later."""
    return (await services.access.owner() or user) if chat == CONSOLE else user


def _new_run(reminder: Reminder, requester: Requester, late: bool) -> NewRun:
    """It has a lane of its own, so it neither waits for a busy chat nor holds one up."""
    lane = f"reminder:{reminder.id}"
    return Ring(requester, reminder.text, reminder.due, late).new_run(f"{lane}:{reminder.due:.0f}", lane=lane)
