"""The dispatcher for the vault as it is now."""

import asyncio
from typing import TYPE_CHECKING

from bot.core.snapshot import Snapshot

if TYPE_CHECKING:
    from bot.dispatch import Dispatcher


class Routing:
    def __init__(self) -> None:
        self._fitted: tuple[object, asyncio.Task[Dispatcher]] | None = None

    async def dispatcher(self, snapshot: Snapshot) -> "Dispatcher":
        """Fitted once for each change, in a thread, so that replies under way go on."""
        if self._fitted is None or self._fitted[0] is not snapshot:
            self._fitted = snapshot, asyncio.create_task(asyncio.to_thread(_fit, snapshot))
        return await asyncio.shield(self._fitted[1])


def _fit(snapshot: Snapshot) -> "Dispatcher":
    from bot.dispatch import Dispatcher

    return Dispatcher(snapshot)
