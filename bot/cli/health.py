"""`kala health`: a running process touches a file while its event loop and its database both answer."""

import asyncio
import socket
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from bot.config.settings import Settings
from bot.core.errors import KalaError

if TYPE_CHECKING:
    from bot.store.database import Database

BEAT_SECONDS = 5
STALE_SECONDS = 20


async def keep_healthy(settings: Settings, db: "Database") -> None:
    try:
        while True:
            await db.write(lambda connection: None)
            with suppress(OSError):
                _file(settings).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                _file(settings).touch()
            await asyncio.sleep(BEAT_SECONDS)
    finally:
        _file(settings).unlink(missing_ok=True)


def check_health(settings: Settings) -> None:
    file = _file(settings)
    if not file.exists() or file.stat().st_mtime < time.time() - STALE_SECONDS:
        raise KalaError("Kala is not running here, or can't reach her database. See her log, or run `kala doctor`.")


def _file(settings: Settings) -> Path:
    """Containers share the data folder, so each host has its own."""
    return settings.data_dir / f"alive-{socket.gethostname()}"
