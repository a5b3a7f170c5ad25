import asyncio
import importlib.util
import itertools
import os
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from bot.integrations.sandbox.bubblewrap import probe_sandbox

MCP_SERVER = str(Path(__file__).with_name("mcp_server.py"))

_problem = probe_sandbox().problem
needs_sandbox = pytest.mark.skipif(bool(_problem), reason=_problem)
needs_browser = pytest.mark.skipif(
    not (shutil.which("chromium") and importlib.util.find_spec("playwright")),
    reason="Chromium or the browser extra is not installed",
)
_naps = itertools.count()


def nap():
    """A `sleep` command that no other process on the machine runs."""
    return f"sleep 90.{os.getpid()}{next(_naps):03}"


def is_running(command):
    wanted = command.replace(" ", "\0").encode() + b"\0"
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if path.read_bytes() == wanted:
                return True
    return False


def descendants(pid):
    found = []
    for path in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            found += path.read_text().split()
    return [*found, *(deeper for child in found for deeper in descendants(child))]


def is_alive(pid):
    with suppress(OSError):
        return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    return False


async def until(probe):
    async with asyncio.timeout(30):
        while not probe():
            await asyncio.sleep(0.02)
