import asyncio

import pytest

from bot.config.settings import settings_from
from bot.frontends.telegram import Telegram, preview, rate_limit
from bot.store.database import Database
from tests.fakes.fake_telegram import FakeTelegram
from tests.frontends.telegram.support import Door


@pytest.fixture
def tg():
    with FakeTelegram() as server:
        yield server


@pytest.fixture
async def db(tmp_path):
    database = Database(tmp_path)
    async with database.opened():
        yield database


@pytest.fixture
async def start(tg, db):
    """Makes a frontend, as each process does."""
    started = []

    def make(database=db, **settings):
        variables = {"KALA_TELEGRAM_TOKEN": tg.token, "KALA_TELEGRAM_API_URL": tg.url} | settings
        started.append(Telegram(settings_from(variables), database))
        return started[-1]

    yield make
    for frontend in started:
        await frontend.close()


@pytest.fixture
def telegram(start):
    return start()


@pytest.fixture
async def serve(start):
    """Serves a intake that keeps what it is handed."""
    doors = []

    def begin(**settings):
        intake = Door()
        intake.frontend = start(**settings)
        intake.serving = asyncio.create_task(intake.frontend.serve(intake))
        doors.append(intake)
        return intake

    yield begin
    for intake in doors:
        intake.serving.cancel()
        await asyncio.gather(intake.serving, return_exceptions=True)


@pytest.fixture
def hurried(monkeypatch):
    monkeypatch.setattr(preview, "QUIET_SECONDS", 0.01)
    monkeypatch.setattr(rate_limit, "PRIVATE_GAP_SECONDS", 0.1)
    monkeypatch.setattr(rate_limit, "GROUP_GAP_SECONDS", 0.2)
