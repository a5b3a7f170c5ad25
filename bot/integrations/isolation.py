"""Run a function in a child process that can be killed, under limits on time and memory.

This is for work whose cost depends on outside input, and for libraries too heavy to keep loaded. It bounds cost, and
is no sandbox: the child can open the files that Kala can.
"""

import asyncio
import logging
import math
import os
import pickle
import resource
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any, TypeVar

from bot.core.errors import KalaError
from bot.locale import msg

SECONDS = 60
MEMORY_MIB = 768

_INHERITED = ("HOME", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "PATH", "TMPDIR", "TZ", "XDG_CACHE_HOME", "MPLCONFIGDIR")
"""The child gets no other variable, since any other may hold a secret."""

log = logging.getLogger(__name__)
T = TypeVar("T")


async def run_isolated(
    function: Callable[..., T], *args: object, seconds: float = SECONDS, memory_mib: int = MEMORY_MIB
) -> T:
    """Return `function(*args)`. The function must be importable, and its arguments and result must pickle.

    A KalaError that it raises is raised here, and so is one for any other failure. Cancelling kills the child.
    """
    call = pickle.dumps((function, args))
    try:
        outcome, value = await _run(call, seconds, memory_mib)
    except TimeoutError:
        raise KalaError(msg("This took over {seconds} seconds. Try something smaller.", seconds=seconds)) from None
    except OSError as error:
        outcome, value = "crashed", f"Its process didn't start: {error}"
    if outcome == "returned":
        result: T = value
        return result
    if outcome == "refused":
        raise value
    if outcome == "out of memory":
        raise KalaError(msg("This needs over {size} MiB of memory. Try something smaller.", size=memory_mib))
    log.error("%r failed in a child process. %s", function, value)
    raise KalaError(msg("This failed unexpectedly, perhaps for lack of memory. Kala's log has the details."))


async def _run(call: bytes, seconds: float, memory_mib: int) -> tuple[str, Any]:
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
    environment["OPENBLAS_NUM_THREADS"] = "1"  # NumPy otherwise reserves memory for each core
    command = (sys.executable, "-m", __name__, str(math.ceil(seconds)), str(memory_mib))
    child = await asyncio.create_subprocess_exec(
        *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, cwd="/", env=environment, start_new_session=True
    )
    try:
        async with asyncio.timeout(seconds):
            answer, _ = await child.communicate(call)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        await child.communicate()  # waiting alone would hang on output that is still in the pipe
    if child.returncode == -signal.SIGALRM:
        raise TimeoutError
    if child.returncode or not answer:
        return "crashed", f"It ended with status {child.returncode}."
    outcome: tuple[str, Any] = pickle.loads(answer)
    return outcome


def _child(seconds: int, memory_mib: int) -> None:
    signal.alarm(seconds + 1)  # ends the child even if Kala has died
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError):  # only Linux has this
        Path("/proc/self/oom_score_adj").write_text("1000")
    with suppress(ValueError):  # the system's own limit is lower
        resource.setrlimit(resource.RLIMIT_DATA, (memory_mib * 2**20, memory_mib * 2**20))
    with open(os.dup(1), "wb") as parent:
        os.dup2(2, 1)  # what the function prints must not mix with its answer
        parent.write(_answer())


def _answer() -> bytes:
    try:
        function, args = pickle.load(sys.stdin.buffer)
        return pickle.dumps(("returned", function(*args)))
    except KalaError as error:
        return pickle.dumps(("refused", error))
    except MemoryError:
        return pickle.dumps(("out of memory", None))
    except Exception:
        return pickle.dumps(("crashed", traceback.format_exc()))


if __name__ == "__main__":
    _child(*map(int, sys.argv[1:]))
