"""Waiting for something that may not happen."""

import asyncio

BUSY_LAG_SECONDS = 0.005
"""While timers fire this late, the processor has a backlog."""


async def happens(event: asyncio.Event, *, within: float) -> bool:
    """Whether the event is set, after waiting at most so many seconds for it."""
    try:
        async with asyncio.timeout(within):
            return await event.wait()
    except TimeoutError:
        return False


async def sleep_while_busy(seconds: float, *, at_most: float) -> None:
    """Sleep so long, and again for as long as the event loop has a backlog."""
    loop = asyncio.get_running_loop()
    deadline = loop.time() + at_most
    while (due := loop.time() + seconds) <= deadline:
        await asyncio.sleep(seconds)
        if loop.time() - due < BUSY_LAG_SECONDS:
            return
