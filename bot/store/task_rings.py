"""Which tasks have rung, and when Kala last looked for those that should."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from sqlalchemy import Connection, delete, select

from bot.store import runs
from bot.store.database import insert_new, upsert
from bot.store.schema import task_clock, task_rings

KEPT_SECONDS = 7 * 86_400


class Rung(NamedTuple):
    path: str
    due: float


def everything(db: Connection) -> dict[str, Rung]:
    return {row.key: Rung(row.path, row.due) for row in db.execute(select(task_rings))}


def claim(db: Connection, rings: Mapping[str, Rung], runs_for: Callable[[list[str]], list[runs.NewRun]]) -> None:
    """Record these as rung. The keys that were not recorded yet get their runs, in the same transaction."""
    claimed = [key for key, rung in rings.items() if insert_new(db, task_rings, key=key, **rung._asdict())]
    runs.add(db, *runs_for(claimed))


def last_look(db: Connection) -> float | None:
    looked: float | None = db.scalar(select(task_clock.c.looked))
    return looked


def record_look(db: Connection, now: float) -> None:
    upsert(db, task_clock, id=1, looked=now)
    db.execute(delete(task_rings).where(task_rings.c.due < now - KEPT_SECONDS))
