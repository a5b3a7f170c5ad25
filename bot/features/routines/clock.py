"""Starting a look at each routine that falls due. Between looks nothing runs, and nothing is stored."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial

from sqlalchemy import Connection

from bot.agent.services import Services
from bot.config.layout import ROUTINES, SHARED, fold, is_under
from bot.core.chat import ConversationId
from bot.core.clock import ClockWatch
from bot.core.rhythm import Rhythm
from bot.core.waiting import happens
from bot.features.routines.assignment import AssignedRoutine, job_key, note_key, of_job
from bot.features.routines.look import Occasion, look
from bot.features.schedule.clock import POLL_SECONDS, due_here, recipient
from bot.features.schedule.deliver import LATE_AFTER_SECONDS
from bot.features.schedule.zones import follow
from bot.store import reminders, routines
from bot.store.reminders import Reminder

RECHECK_SECONDS = 15.0
"""How soon the clock notices what it gets no signal of: a new owner or zone, or an edit with no file event."""
SETTLE_SECONDS = 0.5
"""The least time between two passes through the notes, however many are saved or fall due."""
LOOKS_AT_ONCE = 6
"""For each person, so that one person's slow sites hold up nobody else."""
RETRY_SECONDS = 60
KEEP_GONE_SECONDS = 30 * 86_400
PRUNE_SECONDS = 86_400

log = logging.getLogger(__name__)


async def keep_time(services: Services) -> None:
    """For ever. A terminal starts only the jobs that were set in a terminal; the bot starts everything."""
    async with asyncio.TaskGroup() as tasks:
        clock = Clock(services, tasks)
        tasks.create_task(clock.keep_jobs())
        if services.console is None:
            tasks.create_task(clock.keep_notes())


class Clock:
    def __init__(self, services: Services, tasks: asyncio.TaskGroup) -> None:
        self._services, self._db, self._tasks = services, services.db, tasks
        self._began, self._wall_clock = time.time(), ClockWatch()
        self._looking: set[str] = set()
        self._slots = defaultdict[int, asyncio.Semaphore](lambda: asyncio.Semaphore(LOOKS_AT_ONCE))
        self._notes_changed = asyncio.Event()

    async def keep_notes(self) -> None:
        self._services.vault.subscribe(self._on_edit)
        next_prune = time.time() + RETRY_SECONDS
        while True:
            self._notes_changed.clear()
            wake = await self.start_notes()
            if time.time() > next_prune:
                next_prune = time.time() + PRUNE_SECONDS
                await self._prune()
            await asyncio.sleep(SETTLE_SECONDS)
            await happens(self._notes_changed, within=min(wake - time.time(), RECHECK_SECONDS))

    async def keep_jobs(self) -> None:
        console = self._services.console
        with self._db.signals.listening(reminders.CHANGED) as changed:
            while True:
                changed.clear()
                wake, looking = time.time() + POLL_SECONDS, set(self._looking)
                for job, is_new in await self._db.read(_pressing_jobs, wake, console is not None):
                    due = due_here(job, console)
                    if job_key(job) in looking:
                        continue
                    if is_new or due <= time.time():
                        self._start(job_key(job), job.user, partial(self._do_job, job, is_new))
                    else:
                        wake = min(wake, due)
                await happens(changed, within=min(wake - time.time(), POLL_SECONDS))

    def _on_edit(self, paths: frozenset[str] | None) -> None:
        if paths is None or any(is_under(path, ROUTINES) or fold(path) == fold(SHARED) for path in paths):
            self._notes_changed.set()

    async def start_notes(self) -> float:
        """Start the looks that are due, and return when to come back."""
        services, wake, looking = self._services, time.time() + RECHECK_SECONDS, set(self._looking)
        notes = [routine for routine in (await services.vault.snapshot(patient=True)).routines if routine.enabled]
        plans = await self._db.read(routines.plans)
        user = await services.access.owner() if notes else None
        owner = await services.access.requester(user, ConversationId(user)) if user else None
        assignments = [AssignedRoutine(routine, owner) for routine in notes] if owner else []
        if self._wall_clock.stepped_back():
            await self._db.write(_rewind, assignments)
        for assignment in assignments:
            key = assignment.key
            plan, due = plans.pop(key, ("", None))
            if key in looking:
                continue
            if plan != assignment.plan:
                self._start(key, assignment.person.user, partial(self._plan, assignment), soon_again=True)
            elif due is not None and due <= time.time():
                is_brisk = 0 < assignment.routine.rhythm.every < 2 * RECHECK_SECONDS
                self._start(key, assignment.person.user, partial(self._do_note, assignment, due), soon_again=is_brisk)
            elif due is not None:
                wake = min(wake, due)
        for key in plans:  # it is off or gone, so its time is worked out anew if it comes back
            await self._db.write(routines.change, key, plan="", due=None)
        return wake

    def _start(self, key: str, user: int, work: Callable[[], Awaitable[None]], *, soon_again: bool = False) -> None:
        """`soon_again` says that its next time may come before the clock next goes through the notes."""

        async def attempt() -> None:
            try:
                async with self._slots[user]:
                    await work()
            except Exception:
                log.exception("A routine's look failed, and will be tried again")
                await asyncio.sleep(RETRY_SECONDS)
            finally:
                self._looking.discard(key)
                if soon_again:
                    self._notes_changed.set()

        self._looking.add(key)
        self._tasks.create_task(attempt())

    async def _plan(self, assignment: AssignedRoutine) -> None:
        """Work out a new or edited routine's first time, and take its baselines now if its hours allow."""
        rhythm, now = assignment.routine.rhythm, time.time()
        due = None if assignment.job else rhythm.following(now, assignment.zone)

        def advance(db: Connection) -> bool:
            routines.change(db, assignment.key, plan=assignment.plan, due=due, resting_until=0)
            return True

        if assignment.routine.watches and rhythm.allows(now, assignment.zone):
            await look(self._services, assignment, Occasion(f"{now:.3f}", advance, only_baselines=True))
        else:
            await self._db.write(advance)

    async def _do_note(self, assignment: AssignedRoutine, due: float) -> None:
        following = assignment.routine.rhythm.following(due, assignment.zone, time.time())

        def advance(db: Connection) -> bool:
            return routines.advance(db, assignment.key, due, following)

        await self._do(assignment, due, following, advance)

    async def _do_job(self, job: Reminder, is_new: bool) -> None:
        if not (found := await recipient(self._services, job)):
            return
        person = await self._services.access.requester(*found, job.language)
        following = Rhythm(cron=job.cron).following(time.time(), job.zone)

        def advance(db: Connection) -> bool:
            return bool(reminders.advance(db, {job: following}))

        if person and is_new:
            await self._plan(of_job(job, person))
        elif person:
            await self._do(of_job(job, person), job.due, following, advance)
            if job.cron and job.zone != person.zone:  # the zone changed while this was overdue
                await self._db.write(follow, person, time.time())
        elif job.due <= time.time():
            log.info("Job %d does not run, because its user is no longer allowed.", job.id)
            await self._db.write(advance)

    async def _do(
        self, assignment: AssignedRoutine, due: float, following: float | None, advance: Callable[[Connection], bool]
    ) -> None:
        state, now = await self._db.read(routines.get, assignment.key), time.time()
        if state.paused and following is None:
            return  # a single job waits to be resumed
        if state.paused or now < state.resting_until or not assignment.routine.rhythm.allows(now, assignment.zone):
            await self._db.write(advance)
            return
        late_since = due if due < max(self._began, now - LATE_AFTER_SECONDS) else 0
        await look(self._services, assignment, Occasion(f"{due:.3f}", advance, late_since))

    async def _prune(self) -> None:
        notes = [note_key(routine) for routine in (await self._services.vault.snapshot(patient=True)).routines]
        jobs = map(job_key, await self._db.read(reminders.jobs))
        await self._db.write(routines.forget, {*notes, *jobs}, time.time() - KEEP_GONE_SECONDS)


def _rewind(db: Connection, assignments: list[AssignedRoutine]) -> None:
    """After the clock has stepped back, no routine may be further away than its next round."""
    now, plans = time.time(), routines.plans(db)
    routines.end_future_rests(db, now)
    for assignment in assignments:
        _, due = plans.get(assignment.key, ("", None))
        if due and (latest := assignment.routine.rhythm.following(now, assignment.zone)) and due > latest:
            routines.advance(db, assignment.key, due, latest)


def _pressing_jobs(db: Connection, by: float, only_console: bool) -> list[tuple[Reminder, bool]]:
    """The jobs that fall due by then or need their first look, each with whether it needs that."""
    found = reminders.due_or_watching(db, by, only_console=only_console)
    planned = routines.planned_jobs(db) if any(job.watch for job in found) else set()
    marked = [(job, bool(job.watch) and job_key(job) not in planned) for job in found]
    return [(job, is_new) for job, is_new in marked if is_new or job.due <= by]
