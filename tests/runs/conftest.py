"""The scheduler on real DBOS and SQLite, in this process, with flows that the tests write."""

import asyncio

import pytest

from bot.core.chat import ConversationId
from bot.runs.engine import Workflows
from bot.runs.scheduler import Scheduler
from bot.store import runs
from bot.store.database import Database
from tests.harness import PATIENCE


class Runner:
    def __init__(self, db, folder):
        self.db, self._checkpoints, self._scheduler = db, Workflows.file(folder / "runs.db"), None

    async def start(self, flow):
        """A second start is a restart: unfinished runs are cut off, and replayed with this flow."""
        await self.close()
        self._scheduler = Scheduler(self.db, self._checkpoints, "local", flow)
        await self._scheduler.launch()
        self._tasks = [
            asyncio.create_task(job) for job in (self._scheduler.start_runs(), self._scheduler.watch_stops())
        ]

    async def close(self):
        if self._scheduler:
            for task in self._tasks:
                task.cancel()
            await self._scheduler.close()

    async def add(self, id, lane="", width=1, parent=None):
        await self.db.write(runs.add, runs.NewRun(id, "test", "{}", ConversationId(1), 1, lane or id, width, parent))

    async def result(self, id):
        def finished(db):
            return found if (found := runs.get(db, id)).finished else None

        return (await asyncio.wait_for(self.db.until(runs.LANES, finished), PATIENCE)).result


@pytest.fixture
async def runner(tmp_path):
    async with Database(tmp_path).opened() as db:
        yield (started := Runner(db, tmp_path))
        await started.close()
