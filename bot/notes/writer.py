"""Writes that happen once for each key, one at a time, never over someone's edit, and that can be taken back."""

import asyncio
import os
import posixpath
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Literal, TypeVar

from bot.core.chat import Asker
from bot.core.errors import ToolError
from bot.notes import changes, files
from bot.notes.changes import Change
from bot.notes.files import Draft, Note, version_of
from bot.notes.places import Place, Places, is_received
from bot.store import note_edits
from bot.store.database import Database
from bot.store.note_edits import Edit
from bot.vault.layout import fold

T = TypeVar("T")

MAX_WRITE_BYTES = 8 * 2**20
MAX_ATTEMPTS = 5


@dataclass(frozen=True, slots=True)
class Undone:
    path: str
    outcome: Literal["restored", "removed", "edited since"]


class Writer:
    def __init__(self, places: Places, db: Database) -> None:
        self._places, self._db = places, db
        self._turn = asyncio.Lock()

    async def done(self, key: str) -> Edit | None:
        """The write with this key, if it has happened."""
        edit = await self._db.read(note_edits.get, key)
        return None if edit and edit.state == "begun" and Draft(self._at(edit), key).is_waiting() else edit

    async def edit(self, asker: Asker, key: str, place: Place, change: Change) -> Note:
        async def work() -> Note:
            if earlier := await self._resumed(asker, key, undoable=True):
                now = await asyncio.to_thread(self.current, self._at(earlier))
                return Note(now.path, now.text, earlier.after_version)
            for _ in range(MAX_ATTEMPTS):
                before, after, text = await asyncio.to_thread(_changed, place, change)
                if after == before or await self._commit(asker, key, place, before, after, undoable=True):
                    return Note(place.path, text, version_of(after))
            raise ToolError(f"{place.path} is being edited right now, so nothing was written. Try again shortly.")

        return await self._in_turn(work)

    async def create(self, asker: Asker, key: str, wanted: Place, raw: bytes, usable: Callable[[str], bool]) -> str:
        async def work() -> str:
            undoable = not is_received(wanted.path)  # a file that someone sent is not Kala's to take back
            if earlier := await self._resumed(asker, key, undoable):
                return earlier.path
            names = _free_names(wanted)
            while True:
                path = await asyncio.to_thread(next, filter(usable, names))
                place = Place(path, path, self._places.root / path)
                if await self._commit(asker, key, place, None, raw, undoable):
                    return path

        return await self._in_turn(work)

    async def undo(self, asker: Asker, key: str) -> Undone | None:
        """Take back the last write for this person in this chat. None if there is none."""

        async def work() -> Undone | None:
            # The choice is recorded first, so that a repeat after a crash doesn't go on to the write before it.
            choice = await self._db.read(note_edits.get, f"{key}:undo")
            edit = await (
                self._db.read(note_edits.get, choice.after_version)
                if choice
                else self._db.read(note_edits.last_undoable, asker)
            )
            if edit is None:
                return None
            done = Undone(edit.path, "restored")
            if edit.state == "undoable":
                await self._db.write(note_edits.begin, asker, Edit(f"{key}:undo", edit.path, None, edit.key))
                done = await asyncio.to_thread(_take_back, self._places.to_write(asker, edit.path, text=False), edit)
            if done.outcome != "edited since":
                await self._db.write(note_edits.close, edit.key)
            return done

        return await self._in_turn(work)

    @staticmethod
    def current(place: Place) -> Note:
        raw = files.load(place, MAX_WRITE_BYTES)
        return changes.as_note(place.path, raw, version_of(raw))

    async def _in_turn(self, work: Callable[[], Awaitable[T]]) -> T:
        """A stopped run still finishes the write that it began, so that the lock outlasts the rename."""

        async def exclusively() -> T:
            async with self._turn, files.locked(self._places.root):
                return await work()

        return await asyncio.shield(asyncio.create_task(exclusively()))

    async def _resumed(self, asker: Asker, key: str, undoable: bool) -> Edit | None:
        edit = await self._db.read(note_edits.get, key)
        if edit is None or edit.state != "begun":
            return edit
        if (draft := Draft(self._at(edit), key)).is_waiting():
            await self._abandon(key, draft)
            return None
        await self._db.write(note_edits.finish, asker, key, undoable)
        return edit

    async def _commit(
        self, asker: Asker, key: str, place: Place, before: bytes | None, after: bytes, undoable: bool
    ) -> bool:
        draft = Draft(place, key)
        try:
            await asyncio.to_thread(draft.prepare, after)
            await self._db.write(note_edits.begin, asker, Edit(key, place.path, before, version_of(after)))
            landed = await asyncio.to_thread(draft.land, before)
        except ToolError:
            await self._abandon(key, draft)
            raise
        await (self._db.write(note_edits.finish, asker, key, undoable) if landed else self._abandon(key, draft))
        return landed

    async def _abandon(self, key: str, draft: Draft) -> None:
        """In this order, since a record without its draft reads as a write that happened."""
        await self._db.write(note_edits.drop, key)
        draft.discard()

    def _at(self, edit: Edit) -> Place:
        return Place(edit.path, edit.path, self._places.root / edit.path)


def _changed(place: Place, change: Change) -> tuple[bytes | None, bytes, str]:
    before = files.load(place, MAX_WRITE_BYTES)
    note = changes.as_note(place.path, before, version_of(before))
    text = change(note)
    after = changes.encoded(text, before)
    if len(after) > MAX_WRITE_BYTES:
        raise ToolError(f"{place.path} would be too large: the limit is {MAX_WRITE_BYTES // 2**20} MiB. Split it.")
    return before, after, text


def _free_names(wanted: Place) -> Iterator[str]:
    """Free in any letter case, since the vault may be synced to a machine that ignores case."""
    with files.explained(wanted, "written"):
        taken = set(map(fold, os.listdir(wanted.file.parent))) if wanted.file.parent.is_dir() else set()
    stem, suffix = posixpath.splitext(wanted.path)
    paths = (f"{stem} ({number}){suffix}" if number > 1 else wanted.path for number in count(1))
    return (path for path in paths if fold(posixpath.basename(path)) not in taken)


def _take_back(place: Place, edit: Edit) -> Undone:
    now = files.load(place)
    done = Undone(edit.path, "removed" if edit.before is None else "restored")
    if now == edit.before:
        return done
    if version_of(now) != edit.after_version:
        return Undone(edit.path, "edited since")
    if edit.before is None:
        with files.explained(place, "removed"):
            place.file.unlink()
        return done
    draft = Draft(place, f"{edit.key}:undo")
    try:
        draft.prepare(edit.before)
        return done if draft.land(now) else Undone(edit.path, "edited since")
    finally:
        draft.discard()
