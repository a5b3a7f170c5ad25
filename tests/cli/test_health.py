import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.cli import health
from bot.config.settings import Settings
from bot.core.chat import ConversationId
from bot.core.errors import KalaError
from bot.store import lanes, runs
from bot.store.database import Database
from tests.integrations.support import until


@pytest.fixture
async def watched(tmp_path, monkeypatch):
    """A database that nothing takes runs from, and what `kala health` says meanwhile."""
    monkeypatch.setattr(health, "BEAT_SECONDS", 0.02)
    monkeypatch.setattr(health, "STALE_SECONDS", 0.3)
    settings = Settings(data_dir=tmp_path)

    def is_healthy():
        try:
            health.check_health(settings)
        except KalaError:
            return False
        return True

    async with Database(tmp_path).opened() as db:
        task = asyncio.create_task(health.keep_healthy(settings, db))
        await until(is_healthy)
        yield db, is_healthy
        task.cancel()


async def test_health_fails_while_a_turn_is_not_taken_up_but_not_while_it_runs(watched):
    db, is_healthy = watched
    await db.write(runs.add, *(runs.NewRun(id, "turn", "{}", ConversationId(1), 1, "lane") for id in "ab"))
    await until(lambda: not is_healthy())
    await db.write(lanes.mark_started, "a")
    await asyncio.sleep(0.4)
    assert not is_healthy()
    await db.write(runs.enter, "a")
    await until(is_healthy)


async def test_health_fails_while_the_pool_is_full(watched):
    _, is_healthy = watched
    loop, released = asyncio.get_running_loop(), threading.Event()
    loop.set_default_executor(ThreadPoolExecutor(1))
    loop.run_in_executor(None, released.wait, 60)
    await until(lambda: not is_healthy())
    released.set()
    await until(is_healthy)
