"""The vault of a running bot."""

import asyncio
from pathlib import Path

from bot.core.snapshot import Builtins, Snapshot
from bot.vault.snapshot.loader import Loader
from bot.vault.snapshot.note_cache import LastGood
from bot.vault.snapshot.watch import Subscriber, Watcher

SAVE_SECONDS = 0.05
"""How long an editor gets to finish a save that was caught halfway."""
MAX_STATS_ON_LOOP = 500


class LiveVault:
    """Each `snapshot` call checks the timestamps of the notes in use, so a lost file event does no harm."""

    def __init__(self, root: Path, builtins: Builtins, last_good: Path | None = None) -> None:
        self.root = root
        self._loader = Loader(root, builtins, LastGood(last_good) if last_good else None)
        self._watcher = Watcher(root)
        self._snapshot: Snapshot | None = None
        self._reload: asyncio.Task[Snapshot] | None = None

    async def start(self) -> None:
        await self.snapshot()
        self._watcher.start()

    async def close(self) -> None:
        await self._watcher.close()
        if self._reload:
            await asyncio.wait([self._reload])

    def subscribe(self, callback: Subscriber) -> None:
        """Call back on the event loop with the paths that changed, or with None when anything may have."""
        self._watcher.subscribe(callback)

    async def snapshot(self) -> Snapshot:
        """The vault with every edit made before this call. It is the same object for as long as nothing changes."""
        if self._reload and not self._reload.done():
            await asyncio.wait([self._reload])  # it began before this call, so it may have missed an edit
        if not self._reload or self._reload.done():
            disk = self._loader.disk
            if self._snapshot and disk.dependencies <= MAX_STATS_ON_LOOP and not disk.changed():
                return self._snapshot
            self._reload = asyncio.create_task(self._refresh())
        return await asyncio.shield(self._reload)

    async def _refresh(self) -> Snapshot:
        last, self._snapshot = self._snapshot, None  # so that a failed reading is tried again
        if last and not await asyncio.to_thread(self._loader.disk.changed):
            self._snapshot = last
            return last
        snapshot = await asyncio.to_thread(self._loader.load)
        if last and _newly_broken(last, snapshot):
            await asyncio.sleep(SAVE_SECONDS)
            snapshot = await asyncio.to_thread(self._loader.load)
        self._snapshot = snapshot
        return snapshot


def _newly_broken(last: Snapshot, snapshot: Snapshot) -> bool:
    return any(problem.severity == "error" for problem in set(snapshot.problems) - set(last.problems))
