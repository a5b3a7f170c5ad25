"""Reminders and jobs. One that has ended keeps its row for a while, so that a replayed step can't set it again."""

import time
from dataclasses import asdict, dataclass, fields
from typing import Self

from sqlalchemy import ColumnElement, Connection, delete, func, select, update

from bot.core.chat import TERMINAL, Address, Asker
from bot.store import runs
from bot.store.database import insert_new
from bot.store.schema import reminders
from bot.store.schema import runs as runs_table
from bot.store.signals import announce

CHANGED = "reminders"
KEEP_ENDED_SECONDS = 30 * 86_400


@dataclass(frozen=True, slots=True)
class Reminder:
    key: str
    chat: int
    topic: int
    user: int
    text: str
    zone: str
    language: str
    due: float
    persona: str = ""
    """With one, it is a job."""
    cron: str = ""
    movable_until: float = 0
    """Until then a change of zone keeps its time on the clock, because its zone was only a guess."""
    id: int = 0
    ended: bool = False

    @classmethod
    def of(cls, asker: Asker, key: str, text: str, due: float = 0, persona: str = "") -> Self:
        here = asker.address
        return cls(key, here.chat, here.topic, asker.user, text, asker.zone, asker.language, due, persona)

    @property
    def address(self) -> Address:
        return Address(self.chat, self.topic)


_COLUMNS = [reminders.c[field.name] for field in fields(Reminder)]
_PENDING = ~reminders.c.ended


def add(db: Connection, reminder: Reminder) -> Reminder:
    """Returns it with its id. A key that is known already changes nothing."""
    now = time.time()
    db.execute(delete(reminders).where(reminders.c.ended, reminders.c.due < now - KEEP_ENDED_SECONDS))
    insert_new(db, reminders, **{name: value for name, value in asdict(reminder).items() if name != "id"})
    announce(db, CHANGED)
    return _where(db, reminders.c.key == reminder.key)[0]


def by_key(db: Connection, key: str) -> Reminder | None:
    return next(iter(_where(db, reminders.c.key == key)), None)


def of(db: Connection, asker: Asker) -> list[Reminder]:
    """All that this person has pending, soonest first."""
    return _where(db, _PENDING, _own(asker))


def visible(db: Connection, asker: Asker) -> list[Reminder]:
    return _where(db, _PENDING, *_shown_to(asker))


def cancel(db: Connection, asker: Asker, id: int) -> Reminder | None:
    """Returns it as it was before, or None if this person has no such one here."""
    found = next(iter(_where(db, reminders.c.id == id, *_shown_to(asker))), None)
    if found:
        _change(db, found, ended=True)
    return found


def move(db: Connection, reminder: Reminder) -> None:
    _change(db, reminder, due=reminder.due, zone=reminder.zone, movable_until=reminder.movable_until)


def owners(db: Connection) -> list[tuple[int, int]]:
    """Each user and chat with something pending."""
    found = db.execute(select(reminders.c.user, reminders.c.chat).where(_PENDING).distinct())
    return [(row.user, row.chat) for row in found]


def due_by(db: Connection, moment: float, *, only_terminal: bool) -> list[Reminder]:
    here = [reminders.c.chat == TERMINAL] if only_terminal else []
    return _where(db, _PENDING, reminders.c.due <= moment, *here)


def fire(db: Connection, reminder: Reminder, following: float | None, ticket: runs.Ticket | None) -> None:
    """Advance or end it and add its run, unless it was fired, moved or cancelled since it was read.

    A job whose last run has not even begun gets no other, so a slow one never piles up.
    """
    if by_key(db, reminder.key) != reminder:
        return
    _change(db, reminder, due=following or reminder.due, ended=following is None)
    if ticket and not _queued(db, ticket.lane):
        runs.add(db, ticket)


def _queued(db: Connection, lane: str) -> bool:
    return bool(db.scalar(select(func.count()).where(runs_table.c.state == "queued", runs_table.c.lane == lane)))


def _own(asker: Asker) -> ColumnElement[bool]:
    """Whoever has the terminal is the owner, even before they have a Telegram id."""
    own = reminders.c.user == asker.user
    return own | (reminders.c.chat == TERMINAL) if asker.owner else own


def _shown_to(asker: Asker) -> list[ColumnElement[bool]]:
    return [_own(asker), *([reminders.c.chat == asker.address.chat] if asker.address.is_group else [])]


def _change(db: Connection, reminder: Reminder, **values: object) -> None:
    db.execute(update(reminders).where(reminders.c.id == reminder.id).values(values))
    announce(db, CHANGED)


def _where(db: Connection, *conditions: ColumnElement[bool]) -> list[Reminder]:
    found = db.execute(select(*_COLUMNS).where(*conditions).order_by(reminders.c.due, reminders.c.id))
    return [Reminder(*row) for row in found]
