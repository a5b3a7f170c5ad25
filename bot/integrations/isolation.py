"""Run a function in a child process that can be killed, under limits on time and memory.

This is for work whose cost depends on outside input, and for libraries too heavy to keep loaded. It bounds cost, and
is no sandbox: the child can open the files that Kala can. A child that has answered waits a little for another call,
which saves starting Python and importing the library again.
"""

import asyncio
import logging
import os
import pickle
import resource
import signal
import sys
import traceback
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, TypeVar
from weakref import WeakValueDictionary

from bot.core.errors import KalaError, ToolError
from bot.locale import msg

SECONDS = 60
"""Of processor time, so that a busy machine refuses nothing that an idle one would do."""
GRACE_SECONDS = 30
"""How much longer a call may take by the clock."""
MEMORY_MIB = 768
MAX_CHILDREN = 6
SHARED_CHILDREN = 2
"""A chat that has a child at work gets another only while fewer than this are at work in all."""
IDLE_SECONDS = 10
NICENESS = 5

_INHERITED = (
    *("HOME", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "PATH", "TMPDIR", "TZ", "XDG_CACHE_HOME", "MPLCONFIGDIR"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR"),
)
"""The child gets no other variable, since any other may hold a secret."""
_LENGTH_BYTES = 8
_PR_SET_PDEATHSIG = 1

current_chat: ContextVar[int | None] = ContextVar("current_chat", default=None)
"""Whose work this is. None is Kala's own, such as indexing."""

log = logging.getLogger(__name__)
T = TypeVar("T")
_Answer = tuple[Literal["returned", "refused", "out of time", "out of memory", "crashed"], Any]


class Aborted(ToolError):
    """The work passed a limit, or its process failed."""


async def run_isolated(
    function: Callable[..., T], *args: object, seconds: float = SECONDS, memory_mib: int = MEMORY_MIB
) -> T:
    """Return `function(*args)`. The function must be importable, and its arguments and result must pickle.

    A KalaError that it raises is raised here, and any other failure is Aborted. Cancelling kills the child.
    """
    pool = _pool(asyncio.get_running_loop())
    async with pool.turn(current_chat.get()):
        outcome, value = await pool.call(pickle.dumps((function, args)), seconds, memory_mib)
    if outcome == "returned":
        result: T = value
        return result
    if outcome == "refused":
        raise value
    if outcome == "out of time":
        raise Aborted(msg("This took over {seconds} seconds. Try something smaller.", seconds=seconds))
    if outcome == "out of memory":
        raise Aborted(msg("This needs over {size} MiB of memory. Try something smaller.", size=memory_mib))
    log.error("%r failed in a child process. %s", function, value)
    raise Aborted(msg("This failed unexpectedly, perhaps for lack of memory. Kala's log has the details."))


class _Pool:
    def __init__(self) -> None:
        self._working = Counter[int | None]()
        self._finished = asyncio.Event()
        self._queues = WeakValueDictionary[int | None, asyncio.Lock]()
        self._idle: list[Process] = []
        self._timers: dict[Process, asyncio.Task[None]] = {}

    @asynccontextmanager
    async def turn(self, chat: int | None) -> AsyncIterator[None]:
        """Only the first of each chat's calls waits for room, so chats take turns however long their queues are."""
        async with self._queues.setdefault(chat, asyncio.Lock()):
            while self._working.total() >= (SHARED_CHILDREN if self._working[chat] else MAX_CHILDREN):
                self._finished.clear()
                await self._finished.wait()
        self._working[chat] += 1
        try:
            yield
        finally:
            self._working -= Counter([chat])
            self._finished.set()

    async def call(self, call: bytes, seconds: float, memory_mib: int) -> _Answer:
        if warm := self._take_idle():
            answer = await self._use(warm, call, seconds, memory_mib)
            if answer[0] not in ("out of memory", "crashed"):  # which may be due to what earlier calls left in it
                return answer
        try:
            child = await _spawn()
        except OSError as error:
            return "crashed", f"Its process didn't start: {error}"
        return await self._use(child, call, seconds, memory_mib)

    async def _use(self, child: Process, call: bytes, seconds: float, memory_mib: int) -> _Answer:
        reusable = False
        try:
            answer = await _ask(child, call, seconds, memory_mib)
            reusable = answer[0] in ("returned", "refused")
            return answer
        finally:
            if reusable:
                self._idle.append(child)
                self._timers[child] = asyncio.create_task(self._expire(child))
            else:
                await _kill(child)

    def _take_idle(self) -> Process | None:
        """The most recently used, so that the others expire."""
        child = next((child for child in reversed(self._idle) if child.returncode is None), None)
        if child:
            self._idle.remove(child)
            self._timers.pop(child).cancel()
        return child

    async def _expire(self, child: Process) -> None:
        try:
            await asyncio.sleep(IDLE_SECONDS)
        finally:  # also when the event loop closes
            if self._timers.get(child) is asyncio.current_task():
                self._idle.remove(child)
                await _kill(child)
                del self._timers[child]


@lru_cache(maxsize=1)
def _pool(loop: asyncio.AbstractEventLoop) -> _Pool:
    return _Pool()


def child_environment() -> dict[str, str]:
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
    environment["OPENBLAS_NUM_THREADS"] = "1"  # NumPy otherwise reserves memory for each core
    return environment


async def _spawn() -> Process:
    command = (sys.executable, "-c", f"from {__name__} import serve; serve()")
    return await asyncio.create_subprocess_exec(
        *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, cwd="/", env=child_environment(), process_group=0
    )


async def _ask(child: Process, call: bytes, seconds: float, memory_mib: int) -> _Answer:
    assert child.stdin and child.stdout
    try:
        async with asyncio.timeout(seconds + GRACE_SECONDS):
            child.stdin.write(pickle.dumps((call, seconds, memory_mib)))
            length = int.from_bytes(await child.stdout.readexactly(_LENGTH_BYTES))
            answer: _Answer = pickle.loads(await child.stdout.readexactly(length))
            return answer
    except TimeoutError:
        return "out of time", None
    except asyncio.IncompleteReadError:
        status = await child.wait()
        return "out of time" if status == -signal.SIGPROF else "crashed", f"It ended with status {status}."


async def _kill(child: Process) -> None:
    if child.returncode is None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    await child.communicate()  # waiting alone would hang on output that is still in the pipe


# In the child


def serve() -> None:
    """Answer calls until Kala closes the pipe."""
    import ctypes

    os.nice(NICENESS)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError, AttributeError):  # only Linux has these
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        Path("/proc/self/oom_score_adj").write_text("1000")
    with open(os.dup(1), "wb") as parent, suppress(EOFError):
        os.dup2(2, 1)  # what a function prints must not mix with its answer
        while True:
            answer = _answer(*pickle.load(sys.stdin.buffer))
            parent.writelines((len(answer).to_bytes(_LENGTH_BYTES), answer))
            parent.flush()


def _answer(call: bytes, seconds: float, memory_mib: int) -> bytes:
    usual = resource.getrlimit(resource.RLIMIT_DATA)
    try:
        with suppress(ValueError):  # the system's own limit is lower
            resource.setrlimit(resource.RLIMIT_DATA, (memory_mib * 2**20, usual[1]))
        function, args = pickle.loads(call)
        signal.setitimer(signal.ITIMER_PROF, seconds)  # its signal ends the process, even within C code
        return pickle.dumps(("returned", function(*args)))
    except KalaError as error:
        return pickle.dumps(("refused", error))
    except MemoryError:
        return pickle.dumps(("out of memory", None))
    except Exception:
        return pickle.dumps(("crashed", traceback.format_exc()))
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        resource.setrlimit(resource.RLIMIT_DATA, usual)
