"""Turning the tasks that fall due into runs, each exactly once. The notes alone say what should ring."""

import asyncio
import logging
import os
import re
import time
from collections import defaultdict
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from bot.agent.services import Services
from bot.config.layout import CHATS
from bot.core.chat import ConversationId, Requester, digest
from bot.core.errors import ToolError
from bot.core.threads import in_thread
from bot.core.waiting import happens
from bot.features.todo.deliver import LATE_AFTER_SECONDS, MAX_LISTED, DueTask, TaskRing
from bot.features.todo.edits import TaskRef
from bot.store import task_rings
from bot.store.catalog import TASKS_CHANGED
from bot.store.runs import NewRun
from bot.store.search import IndexFault
from bot.store.task_rings import Rung
from bot.vault.conventions import conventions_of
from bot.vault.markdown.tasks import tasks_in
from bot.vault.search.listing import FoundTask

GRACE_SECONDS = 12 * 3600
"""A task that arrives this long after its time, as from a phone that was offline, still rings. An older one doesn't."""
RECORD_SECONDS = 3600
LOOK_SECONDS = 60.0
"""How soon a change of time zone, of the clock, or of who is allowed is noticed."""
FIRST_LOOK_SECONDS = 2.0
GATHER_SECONDS = 2.0
"""Late tasks wait until no more have turned up for this long, so that a sync's worth comes as one message."""
REST_SECONDS = 0.2
MAX_ONE_BY_ONE = 4

_IN_A_CHAT = re.compile(rf"{CHATS}/(-?[1-9][0-9]{{0,17}})/", re.IGNORECASE)

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Timed:
    found: FoundTask
    due: float

    @property
    def rung(self) -> Rung:
        return Rung(self.found.path, self.due)


async def ring_tasks(services: Services) -> None:
    """For ever, beside the bot. A console rings no tasks."""
    if services.console is not None:
        return
    clock = TaskClock(services)
    with services.db.signals.listening(TASKS_CHANGED) as changed:
        await asyncio.sleep(FIRST_LOOK_SECONDS)  # the first answer after a start comes before this
        while True:
            changed.clear()
            began = time.monotonic()
            try:
                wake = await clock.look()
            except IndexFault as fault:
                log.warning("Tasks can't ring for now. %s", fault)
                wake = time.time() + LOOK_SECONDS
            await asyncio.sleep(REST_SECONDS + time.monotonic() - began)  # a long scan signals without pause
            await happens(changed, within=min(wake - time.time(), LOOK_SECONDS))


class TaskClock:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._started = time.time()
        self._gathered: set[str] = set()
        self._gather_until = 0.0

    async def look(self) -> float:
        """Ring what is due, and return when to look again."""
        db, now = self._services.db, time.time()
        last_look = await db.read(task_rings.last_look)
        earliest, wake = min(last_look or now, now) - GRACE_SECONDS, now + LOOK_SECONDS
        for requester, timed in (await self._by_recipient()).items():
            wake = min([wake, *(each.due for each in timed.values() if each.due > now)])
            due = {key: each for key, each in timed.items() if earliest <= each.due <= now}
            if due and not await self._ring(requester, due, now):
                wake = min(wake, now + GATHER_SECONDS)
        # After a start the old record stays for a while, until the notes that changed meanwhile have been indexed.
        if last_look is None or now > max(last_look, self._started) + RECORD_SECONDS:
            await db.write(task_rings.record_look, now)
        return wake

    async def _by_recipient(self) -> dict[Requester, dict[str, _Timed]]:
        """A task in a chat's folder rings in that chat, and any other in the owner's. Its key leaves out its path."""
        access = self._services.access
        if (owner := await access.owner()) is None:
            return {}
        by_chat = defaultdict[int, list[FoundTask]](list)
        for found in await self._services.notes.ringing_tasks():
            by_chat[int(folder[1]) if (folder := _IN_A_CHAT.match(found.path)) else owner].append(found)
        timed = defaultdict[Requester, dict[str, _Timed]](dict)
        for chat, tasks in by_chat.items():
            if requester := await access.requester(chat if chat > 0 else owner, ConversationId(chat)):
                zone = ZoneInfo(requester.zone)
                for found in tasks:
                    if ring := found.task.ring:
                        key = digest(ascii((chat, found.task.text, ring.isoformat())))
                        timed[requester].setdefault(key, _Timed(found, ring.replace(tzinfo=zone).timestamp()))
        return timed

    async def _ring(self, requester: Requester, due: dict[str, _Timed], now: float) -> bool:
        """False if late ones are held back."""
        db = self._services.db
        rung = await db.read(task_rings.everything)
        waiting = await self._confirmed(requester, {key: each for key, each in due.items() if key not in rung}, now)
        late = {key for key, task in waiting.items() if task.late}
        held = late if late and await self._is_gathering(late, now) else set()
        # A late task that stands where one that has rung stood, with its time, is that task with its words edited.
        vacated = {each for key, each in rung.items() if key not in due}
        edited = {key for key in late if due[key].rung in vacated and now - due[key].due > LATE_AFTER_SECONDS}

        def runs_for(claimed: list[str]) -> list[NewRun]:
            return _new_runs(requester, {key: waiting[key] for key in claimed if key not in edited})

        if ready := {key: due[key].rung for key in waiting if key not in held}:
            await db.write(task_rings.claim, ready, runs_for)
        return not held

    async def _is_gathering(self, late: set[str], now: float) -> bool:
        if not late <= self._gathered:
            self._gathered = late | (self._gathered if now < self._gather_until + LOOK_SECONDS else set())
            self._gather_until = now + GATHER_SECONDS
        return now < self._gather_until or not await self._services.notes.is_indexed()

    async def _confirmed(self, requester: Requester, due: dict[str, _Timed], now: float) -> dict[str, DueTask]:
        """Those that their notes still have, since the index may be behind, as it is after a start."""
        paths = {each.found.path for each in due.values()}
        notes = {path: await self._read(requester, path) for path in paths}
        confirmed = {}
        for key, each in due.items():
            sources, saved = notes[each.found.path]
            if each.found.task.source in sources:
                late = max(each.due, saved) < self._started or now - each.due > LATE_AFTER_SECONDS
                confirmed[key] = DueTask(TaskRef.of(each.found), each.due, late)
        return confirmed

    async def _read(self, requester: Requester, path: str) -> tuple[set[str], float]:
        """The lines of a note's open tasks, and when it was saved."""
        root = self._services.vault.root

        def parse(text: str) -> tuple[set[str], float]:
            conventions = conventions_of(root)
            counts = not (conventions.is_template(path) or conventions.ignores(path))
            tasks = tasks_in(text, conventions.tasks, path) if counts else []
            return {task.source for task in tasks}, os.stat(root / path).st_mtime

        try:
            return await in_thread(parse, (await self._services.notes.current(requester, path)).text)
        except (ToolError, OSError):
            return set(), 0


def _new_runs(requester: Requester, tasks: dict[str, DueTask]) -> list[NewRun]:
    """A few ring one by one, and more as one list. Those that are on time are never buried among the late."""
    batches: list[list[str]] = []
    for late in (True, False):
        keys = sorted((key for key in tasks if tasks[key].late == late), key=lambda key: tasks[key].due)
        batches += [keys] if len(keys) > MAX_ONE_BY_ONE else [[key] for key in keys]
    lane = f"tasks:{requester.conversation_id}"
    return [
        TaskRing(requester, tuple(tasks[key] for key in keys[-MAX_LISTED:]), len(keys[:-MAX_LISTED])).new_run(
            f"task:{keys[0]}", lane=lane
        )
        for keys in batches
    ]
