"""One run while it executes: steps that are checkpointed, can be stopped, and count against a time limit."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from bot.core.codec import dump, load
from bot.core.errors import KalaError
from bot.core.halt import Halt, Halted
from bot.core.text import storable
from bot.runs.engine import checkpoint
from bot.store import runs, steps
from bot.store.database import Database

if TYPE_CHECKING:
    from typing_extensions import TypeForm

T = TypeVar("T")

EARLY_STEPS = 2
"""These are checkpointed in Kala's own tables, and the rest by DBOS. They are all of a plain turn, whose reply would
take a third longer with DBOS's two hops to a thread for each step."""
SUSPECT_AFTER_CRASHES = 2
MAX_CRASHES = 4

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Checkpoint:
    seconds: float
    value: str = "null"
    halt: Halt | None = None


class Run:
    """A flow is replayed from its start after a crash. So whatever it does outside a step must be harmless to repeat,
    and whatever it decides by must come from its order or from a step."""

    def __init__(self, db: Database, record: runs.Record, quarantine: asyncio.Lock) -> None:
        self.id, self.record = record.id, record
        self.stopped = record.stop
        self.seconds = 0.0
        """Time spent working. Waits, and time while Kala was down, don't count."""
        self.time_limit: float | None = None
        self._db, self._quarantine = db, quarantine
        self._resumed = record.entries > 1
        self._steps = 0
        self._timeout: asyncio.Timeout | None = None
        self._suspicion = AsyncExitStack()
        self._waited = 0.0

    @property
    def key(self) -> str:
        """Names the current step, the same on every replay. Effects that are keyed by it happen once."""
        return f"{self.id}#{self._steps}"

    def stop(self) -> None:
        self.stopped = True
        if self._timeout and not self._timeout.expired():
            self._timeout.reschedule(0)

    async def step(
        self, name: str, returns: "TypeForm[T]", work: Callable[[], Awaitable[T]], *, firm: bool = False
    ) -> T:
        """Do the work once, or raise Halted. A `firm` step runs to its end even when the run is stopped or late."""

        async def attempt() -> str:
            began, self._waited = time.monotonic(), 0.0
            value, halt = "null", None
            try:
                async with self._suspicion:
                    await self._suspect_if_resumed()
                    value = dump(returns, await (work() if firm else self._interruptibly(work)))
            except Halted as halted:
                halt = halted.halt
            except KalaError as error:
                halt = Halt("error", storable(str(error)))
            except Exception as error:
                log.exception("The step %r of %s failed", name, self.id)
                halt = Halt("error", f"an internal fault ({type(error).__name__}); the log has the details")
            return dump(_Checkpoint, _Checkpoint(time.monotonic() - began - self._waited, value, halt))

        self._steps += 1
        recorded = load(_Checkpoint, await self._once(name, attempt))
        self.seconds += recorded.seconds
        if recorded.halt:
            raise Halted(recorded.halt.reason, recorded.halt.detail)
        return load(returns, recorded.value)

    @asynccontextmanager
    async def waiting(self) -> AsyncIterator[None]:
        """Within a step: stop the clock while waiting for others, and let the conversation go on meanwhile."""
        await self._suspicion.aclose()
        began, timeout = time.monotonic(), self._timeout
        deadline = timeout.when() if timeout and not self.stopped and not timeout.expired() else None
        if timeout and deadline:
            timeout.reschedule(None)
        try:
            await self._db.write(runs.begin_wait, self.id, leave_lane=self.record.parent is None)
            yield
        finally:
            self._waited += (waited := time.monotonic() - began)
        if timeout and deadline and not self.stopped:
            timeout.reschedule(deadline + waited)

    async def _once(self, name: str, attempt: Callable[[], Coroutine[Any, Any, str]]) -> str:
        if self._steps > EARLY_STEPS:
            return await checkpoint(name, attempt)
        recorded = await self._db.read(steps.recorded, self.id, self._steps) if self._resumed else None
        return recorded or await self._db.write(steps.record, self.id, self._steps, await attempt())

    async def _interruptibly(self, work: Callable[[], Awaitable[T]]) -> T:
        left = None if self.time_limit is None else self.time_limit - self.seconds
        if not self.stopped and (left is None or left > 0):
            try:
                async with asyncio.timeout(left) as self._timeout:
                    return await work()
            except TimeoutError:
                if not (self._timeout and self._timeout.expired()):
                    raise
            finally:
                self._timeout = None
        raise Halted("stopped") if self.stopped else Halted("time", f"{self.time_limit:g} s")

    async def _suspect_if_resumed(self) -> None:
        """Give up a step that kills the process every time. Suspects go one by one, so a bystander isn't blamed."""
        if not self._resumed:
            return
        self._resumed = False
        if await self._db.read(steps.crashes_at, self.id, self._steps) >= SUSPECT_AFTER_CRASHES:
            await self._suspicion.enter_async_context(self._quarantine)
        if await self._db.write(steps.count_crash, self.id, self._steps) > MAX_CRASHES:
            log.error("Set aside %s: the process died each time that it ran", self.id)
            raise Halted("crashed")
