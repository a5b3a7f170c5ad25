"""Starting and stopping a worker. It writes one JSON object a line."""

import asyncio
import json
import os
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from bot.config.settings import Settings
from bot.core.messages import Json
from bot.locale import msg
from bot.models.faults import Failure

MAX_LINE_BYTES = 8 * 2**20


def source(name: str) -> str:
    """What follows `local/`: a repository as it stands, a folder as an absolute path."""
    path = Path(os.path.expanduser(name))
    return str(path.absolute()) if os.path.isdir(path) or name.startswith((".", "~")) else name


async def start(worker: str, settings: Settings, *arguments: str) -> Process:
    """The worker's first argument is the folder where it may keep files."""
    hub = {name: value.get_secret_value() for name, value in settings.provider_env.items() if name.startswith("HF_")}
    quiet = {"RUST_LOG": "off", "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_VERBOSITY": "error"}
    secrets = settings.secrets
    inherited = {name: value for name, value in os.environ.items() if value not in secrets}
    # Unless it is installed, Kala is found only by this process's own search path.
    found = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    return await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", f"bot.models.local.{worker}", str(settings.data_dir / "models"), *arguments),
        stdin=PIPE,
        stdout=PIPE,
        env=quiet | inherited | hub | found,
        limit=MAX_LINE_BYTES,
        start_new_session=True,  # Ctrl-C is for Kala, who then stops the worker
    )


def send(process: Process, message: Json) -> None:
    if process.stdin and not process.stdin.is_closing():
        process.stdin.write(json.dumps(message).encode() + b"\n")


async def receive(process: Process) -> Json:
    line = await process.stdout.readline() if process.stdout else b""
    if not line.endswith(b"\n"):
        code = await process.wait()
        raise Failure(
            "unavailable",
            msg("the model's process ended ({code}), perhaps for lack of memory", code=code),
            passing=True,
        )
    return dict(json.loads(line))


async def stop(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()
    if process.stdin:
        process.stdin.close()
    await process.wait()


class Pipe:
    """The worker's end. It takes over standard output, so that no library's printing can garble it."""

    def __init__(self) -> None:
        self._out: TextIO = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)

    def send(self, message: Json) -> None:
        try:
            print(json.dumps(message), file=self._out, flush=True)
        except BrokenPipeError:
            os._exit(0)
