"""The journal of Kala's writes to the vault, which makes each happen once and lets it be taken back."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from sqlalchemy import Connection, delete, func, select, update

from bot.core.chat import Requester, run_of
from bot.store.database import upsert
from bot.store.schema import effects
from bot.store.schema import note_edits as edits
from bot.store.schema import note_mends as mends

UNDO_DEPTH = 20
"""For each person in each chat."""
KEPT_SECONDS = 30 * 86_400

State = Literal["begun", "undoable", "final"]


@dataclass(frozen=True, slots=True)
class Edit:
    key: str
    path: str
    before: bytes | None
    """None for a new note."""
    after_version: str
    state: State = "begun"
    moved_to: str | None = None
    """Where the file or folder at `path` went, if this is a move."""
    new_folder: str | None = None
    """The outermost folder that the move made."""


@dataclass(frozen=True, slots=True)
class Mend:
    """A note whose links a move concerned."""

    path: str
    """Before the move."""
    before: bytes | None
    """None if it needed no change."""
    after_version: str


_EDITS = select(*edits.c["key", "path", "before", "after_version", "state", "moved_to", "new_folder"])


def get(db: Connection, key: str) -> Edit | None:
    row = db.execute(_EDITS.where(edits.c.key == key)).first()
    return Edit(*row) if row else None


def begin(db: Connection, requester: Requester, edit: Edit, mended: Sequence[Mend] = ()) -> None:
    drop(db, edit.key)
    who = {"chat": requester.conversation_id.chat, "topic": requester.conversation_id.topic, "user": requester.user}
    db.execute(edits.insert().values(**who, **asdict(edit), created=time.time()))
    if mended:
        db.execute(mends.insert(), [{"key": edit.key, **asdict(mend)} for mend in mended])


def mends_of(db: Connection, key: str) -> list[Mend]:
    rows = db.execute(select(*mends.c["path", "before", "after_version"]).where(mends.c.key == key))
    return [Mend(*row) for row in sorted(rows)]


def revise_mend(db: Connection, key: str, mend: Mend) -> None:
    db.execute(update(mends).where(mends.c.key == key, mends.c.path == mend.path).values(**asdict(mend)))


def drop(db: Connection, key: str) -> None:
    db.execute(delete(edits).where(edits.c.key == key))
    db.execute(delete(mends).where(mends.c.key == key))


def finish(db: Connection, requester: Requester, key: str, undoable: bool) -> None:
    db.execute(update(edits).where(edits.c.key == key).values(state="undoable"))
    theirs = select(edits.c.key).where(edits.c.chat == requester.conversation_id.chat, edits.c.user == requester.user)
    newest_first = theirs.where(edits.c.state == "undoable").order_by(edits.c.seq.desc())
    # The keys of writes that can't be taken back stay, so that a repeat of one is still recognised.
    if final := db.scalars(newest_first.offset(UNDO_DEPTH)).all() if undoable else [key]:
        db.execute(update(edits).where(edits.c.key.in_(final)).values(state="final", before=None))
        db.execute(delete(mends).where(mends.c.key.in_(final)))
    if expired := db.scalars(select(edits.c.key).where(edits.c.created < time.time() - KEPT_SECONDS).limit(500)).all():
        db.execute(delete(edits).where(edits.c.key.in_(expired)))
        db.execute(delete(mends).where(mends.c.key.in_(expired)))


def claim_undo(db: Connection, requester: Requester, undo: str) -> Edit | None:
    """Their last write that no other undo has had. Asked again with the same key, it gives the same write."""
    theirs = _EDITS.where(
        edits.c.chat == requester.conversation_id.chat, edits.c.user == requester.user, edits.c.state == "undoable"
    )
    row = (
        db.execute(theirs.where(edits.c.undo == undo)).first()
        or db.execute(theirs.where(edits.c.undo.is_(None)).order_by(edits.c.seq.desc()).limit(1)).first()
    )
    if row:
        db.execute(update(edits).where(edits.c.key == row.key).values(undo=undo))
    return Edit(*row) if row else None


def left_to_undo(db: Connection, undo: str) -> int:
    """How many writes can still be taken back of the run whose write this undo has had."""
    run = run_of(db.scalar(select(edits.c.key).where(edits.c.undo == undo)) or "")
    waiting = edits.c.state == "undoable", edits.c.undo.is_(None), edits.c.key.startswith(f"{run}#", autoescape=True)
    return db.scalar(select(func.count()).where(*waiting)) or 0


def release_undo(db: Connection, undo: str) -> None:
    db.execute(update(edits).where(edits.c.undo == undo).values(undo=None))


def mark_seen(db: Connection, run: str, version: str, part: str) -> None:
    """Record that a run's model was shown this part of a version. The record goes when the run's effects do."""
    upsert(db, effects, key=f"{run}:saw:{version}:{part}", run=run)


def parts_seen(db: Connection, run: str, version: str) -> set[str]:
    prefix = f"{run}:saw:{version}:"
    keys = db.scalars(select(effects.c.key).where(effects.c.run == run))
    return {key.removeprefix(prefix) for key in keys if key.startswith(prefix)}
