"""Waiting for something that may not happen."""

import asyncio


async def happens(event: asyncio.Event, *, within: float) -> bool:
    """Whether the event is set, after waiting at most so many seconds for it."""
    try:
        async with asyncio.timeout(within):
            return await event.wait()
    except TimeoutError:
        return False
