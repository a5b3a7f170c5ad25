"""Threads for calls that may block for long, apart from the few that every turn needs."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

_threads = ThreadPoolExecutor(64, "slow")


async def in_slow_thread(function: Callable[..., T], *args: object) -> T:
    """For waits on outsiders, such as a name server. A thread can't be killed, so prefer `run_isolated` to compute."""
    return await asyncio.wrap_future(_threads.submit(function, *args))
