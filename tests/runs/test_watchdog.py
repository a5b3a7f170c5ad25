"""The watchdog ends its process, so each case is a small process of its own."""

import signal
import subprocess
import sys
import time

import pytest

from bot.runs.watchdog import EXIT_STATUS, blame_file
from tests.harness import PATIENCE

PROGRAM = """
import asyncio, pathlib, re, sys, time
from bot.runs import watchdog

watchdog.TICK_SECONDS, watchdog.SPINNING_SECONDS, watchdog.BLOCKED_TICKS, watchdog.DEAF_SECONDS = 0.05, 0.3, 30, 1

def spin(seconds):
    while time.thread_time() < seconds:
        pass

async def main():
    watching = asyncio.create_task(watchdog.Watchdog(pathlib.Path(sys.argv[1])).watch())
    await asyncio.sleep(0)
    watchdog.current_run.set("guilty")
    print("watched", flush=True)
    {work}

asyncio.run(main())
"""


@pytest.fixture
def start(tmp_path):
    started = []

    def start(work):
        command = [sys.executable, "-c", PROGRAM.format(work=work), tmp_path]
        started.append(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        assert started[0].stdout.readline() == b"watched\n"
        return started[0]

    yield start
    for process in started:
        process.kill()


@pytest.mark.parametrize("work", ["spin(600)", "re.fullmatch('(a+)+', 'a' * 99 + '!')", "time.sleep(600)"])
def test_a_stuck_loop_ends_the_process_and_blames_the_run(start, tmp_path, work):
    assert start(work).wait(PATIENCE) == EXIT_STATUS
    assert list(tmp_path.iterdir()) == [blame_file(tmp_path, "guilty")]


def test_c_code_that_keeps_the_gil_ends_it_too(start):
    assert start("sum(range(10**12))").wait(PATIENCE) == -signal.SIGPROF


def test_a_busy_thread_is_not_a_stuck_loop(start):
    assert start("await asyncio.to_thread(spin, 1.5)").wait(PATIENCE) == 0


def test_a_suspended_process_is_not_stuck(start):
    process = start("await asyncio.to_thread(input); await asyncio.sleep(0.2)")
    process.send_signal(signal.SIGSTOP)
    time.sleep(2)
    process.send_signal(signal.SIGCONT)
    process.communicate(b"\n", PATIENCE)
    assert process.returncode == 0
