"""One shell command and everything that it starts, held to caps on time, memory, processes, disk and output."""

import asyncio
import mmap
import os
import shutil
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bot.core.waiting import happens
from bot.integrations.excerpts import HeadAndTail

MAX_MEMORY_BYTES = 2**30
MAX_PROCESSES = 256
MAX_THREADS = 1024
MAX_FILE_BYTES = 2**30
MAX_OUTPUT_BYTES = 2**28
MIN_FREE_DISK_BYTES = 2**28
HEAD_BYTES, TAIL_BYTES = 6_000, 6_000
WATCH_SECONDS = 0.1

_LIMITS = (
    f"ulimit -c 0; ulimit -d {2 * MAX_MEMORY_BYTES // 1024}; ulimit -f {MAX_FILE_BYTES // 512}; "
    "echo 1000 >/proc/self/oom_score_adj"
)
"""The ulimit on reserved memory is twice the cap on resident memory, since programs reserve more than they use."""
_SANDBOXED = f"ulimit -u {MAX_THREADS} || ulimit -p {MAX_THREADS}"
_UNSANDBOXED = "exec 3<&0; ( (read _ <&3; kill -9 0) >/dev/null & ); exec 3<&-"
"""A watchdog that kills the process group when standard input closes, as it does if Kala dies."""


@dataclass(frozen=True, slots=True)
class CommandResult:
    status: int
    output: str
    killed_for: str = ""
    """The cap that it reached."""

    @property
    def ending(self) -> str:
        """For a model."""
        return f"Exit status {self.status}" + (f": killed on reaching {self.killed_for}." if self.killed_for else "")


class Process(asyncio.SubprocessProtocol):
    def __init__(self, folder: Path, sandboxed: bool, copy: Callable[[bytes], None] | None = None) -> None:
        self._folder, self._sandboxed, self._copy = folder, sandboxed, copy
        self._output = HeadAndTail(HEAD_BYTES, TAIL_BYTES)
        self._exited, self._drained = asyncio.Event(), asyncio.Event()
        self._transport: asyncio.SubprocessTransport | None = None
        self._killed_for = ""

    async def run(
        self, sandbox: Sequence[str], command: str | Sequence[str], env: Mapping[str, str], seconds: float | None
    ) -> CommandResult:
        """Wait for a shell command or an argument list. Its processes are dead when this returns or is cancelled."""
        shell = shutil.which("bash", path="/usr/bin:/bin") or "/bin/sh"
        setup = f"{_LIMITS}; {_SANDBOXED if self._sandboxed else _UNSANDBOXED}"
        script = f'{{ {setup}; }} 2>/dev/null; exec nice -- "$@" </dev/null'
        arguments = (shell, "-c", command) if isinstance(command, str) else command
        try:
            transport, _ = await asyncio.get_running_loop().subprocess_exec(
                lambda: self,
                *(*sandbox, "/bin/sh", "-c", script, "sh", *arguments),
                stderr=subprocess.STDOUT,
                cwd=self._folder,
                env=env,
                start_new_session=True,
            )
            with suppress(TimeoutError):
                await asyncio.wait_for(self._watch(transport.get_pid()), seconds)
            if not self._exited.is_set():
                self._kill(f"the time limit of {seconds:g} s")
            await self._exited.wait()
            await happens(self._drained, within=1)  # without a sandbox, a daemon can leave the group and keep the pipe
        finally:
            await self._end()
        status = transport.get_returncode() or 0
        return CommandResult(128 - status if status < 0 else status, str(self._output), self._killed_for)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.SubprocessTransport)
        self._transport = transport

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        assert isinstance(data, bytes)
        self._output.add(data)
        if self._copy:
            self._copy(data)
        if self._output.size > MAX_OUTPUT_BYTES:
            self._kill(f"the output limit of {MAX_OUTPUT_BYTES >> 20} MiB")

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == 1:
            self._drained.set()

    def process_exited(self) -> None:
        self._kill()
        self._exited.set()

    async def _end(self) -> None:
        if self._transport:
            self._kill()
            try:
                await self._exited.wait()
            finally:
                self._transport.close()

    def _kill(self, cap: str = "") -> None:
        if self._transport and not self._exited.is_set():
            self._killed_for = self._killed_for or cap
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._transport.get_pid(), signal.SIGKILL)

    async def _watch(self, pid: int) -> None:
        """Polled here because ulimits apply to each process separately, and root ignores the one on processes."""
        least_free = min(MIN_FREE_DISK_BYTES, shutil.disk_usage(self._folder).free // 2)
        while not await happens(self._exited, within=WATCH_SECONDS):
            if cap := await asyncio.to_thread(_cap_reached, pid, self._folder, least_free):
                self._kill(cap)


def _cap_reached(pid: int, folder: Path, least_free: int) -> str:
    waiting, count, pages = [str(pid)], 0, 0
    while waiting and count <= MAX_PROCESSES:
        process, count = f"/proc/{waiting.pop()}", count + 1
        with suppress(OSError, ValueError):  # it has just ended, or this system has no /proc
            _, resident, shared, *_ = map(int, Path(process, "statm").read_bytes().split())
            pages += resident - shared
            for thread in os.listdir(f"{process}/task"):
                waiting += Path(process, "task", thread, "children").read_text().split()
    if count > MAX_PROCESSES:
        return f"the limit of {MAX_PROCESSES} processes"
    if pages * mmap.PAGESIZE > MAX_MEMORY_BYTES:
        return f"the memory limit of {MAX_MEMORY_BYTES >> 20} MiB"
    with suppress(OSError):
        if shutil.disk_usage(folder).free < least_free:
            return "the last of the disk's free space"
    return ""
