"""Wake-ups for whoever waits on a row. A signal is only a hint: a waiter also looks again now and then."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, func, select

CHANNEL = "kala"

log = logging.getLogger(__name__)


def announce(db: Connection, name: str) -> None:
    """Signal `name` when this transaction commits: in this process on SQLite, in all of them on PostgreSQL."""
    if db.dialect.name == "postgresql":
        db.execute(select(func.pg_notify(CHANNEL, name)))
    else:
        db.info.setdefault(CHANNEL, set()).add(name)


class Signals:
    def __init__(self) -> None:
        self._waiters: defaultdict[str, set[asyncio.Event]] = defaultdict(set)

    def fire(self, name: str) -> None:
        for event in self._waiters.get(name, ()):
            event.set()

    @contextmanager
    def listening(self, name: str) -> Iterator[asyncio.Event]:
        event = asyncio.Event()
        self._waiters[name].add(event)
        try:
            yield event
        finally:
            self._waiters[name].discard(event)
            if not self._waiters[name]:
                del self._waiters[name]

    async def relay(self, url: str) -> None:
        """Fire what any process announces through PostgreSQL, for ever."""
        import psycopg

        while True:
            try:
                async with await psycopg.AsyncConnection.connect(url, autocommit=True) as connection:
                    await connection.execute(f"LISTEN {CHANNEL}")
                    for name in self._waiters:  # whatever was announced while nobody listened
                        self.fire(name)
                    async for notice in connection.notifies():
                        self.fire(notice.payload)
            except psycopg.OperationalError as error:
                log.debug("Not listening to the database: %s", error)
                await asyncio.sleep(1)
