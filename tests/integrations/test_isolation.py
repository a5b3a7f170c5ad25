import asyncio
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from bot.core.errors import KalaError
from bot.integrations.documents.limits import Unreadable, within_limit
from bot.integrations.isolation import run_isolated
from bot.locale import translate


async def test_a_large_result_comes_back_and_printing_does_not_spoil_it():
    assert await run_isolated(bytes.upper, b"a" * 2**22) == b"A" * 2**22
    assert await run_isolated(os.write, 1, b"noise") == 5


async def test_the_child_has_none_of_kalas_secrets(monkeypatch):
    monkeypatch.setenv("KALA_MODEL_API_KEY", "hush")
    monkeypatch.setenv("ANYTHING_ELSE", "hush")
    environment = await run_isolated(Path("/proc/self/environ").read_text)
    assert "PATH=" in environment and "hush" not in environment


async def test_the_functions_own_error_arrives_whole():
    with pytest.raises(Unreadable, match="is too large") as raised:
        await run_isolated(within_limit, 2**40)
    assert "terlalu besar" in translate(raised.value.message, "id")


@pytest.mark.parametrize(
    ("call", "limits", "cause"),
    [
        ((re.fullmatch, r"(\w+\s?)+", "a" * 99 + "!"), {"seconds": 1}, "over 1 seconds"),
        ((bytearray, 2**29), {"memory_mib": 128}, "over 128 MiB"),
        ((os.abort,), {}, "failed unexpectedly"),
        ((os._exit, 0), {}, "failed unexpectedly"),
    ],
    ids=["time", "memory", "crash", "exit"],
)
async def test_each_failure_names_its_cause(call, limits, cause):
    with pytest.raises(KalaError, match=cause):
        await run_isolated(*call, **limits)


async def test_a_bug_goes_to_the_log_and_not_to_the_reader(caplog):
    with pytest.raises(KalaError, match="failed unexpectedly") as raised:
        await run_isolated(int, "twelve")
    assert "twelve" in caplog.text and "twelve" not in str(raised.value)


async def test_cancelling_kills_the_child_which_held_no_pool_thread(tmp_path):
    pool = ThreadPoolExecutor(1)
    asyncio.get_running_loop().set_default_executor(pool)
    (file := tmp_path / "pid").touch()
    work = f"import os, pathlib, time; pathlib.Path({str(file)!r}).write_text(str(os.getpid())); time.sleep(600)"
    task = asyncio.create_task(run_isolated(exec, work))
    while not file.read_text():
        assert not task.done()
        await asyncio.to_thread(time.sleep, 0.02)
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled()
    with pytest.raises(ProcessLookupError):
        os.kill(int(file.read_text()), 0)
