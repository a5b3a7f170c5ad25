"""The one door to the vault for tools and commands."""

import asyncio

from bot.core.chat import Asker
from bot.core.errors import ToolError
from bot.notes import changes, files
from bot.notes.changes import Change
from bot.notes.files import Note, version_of
from bot.notes.places import Places
from bot.notes.recall import Memories, Recall
from bot.notes.writer import Writer
from bot.settings import Settings
from bot.store.database import Database
from bot.vault.live import LiveVault
from bot.vault.text import decode


class Notes:
    def __init__(self, settings: Settings, db: Database, vault: LiveVault) -> None:
        self._vault = vault
        self._places = Places(settings)
        self._writer = Writer(self._places, db)
        self._memories = Memories(self._places)

    async def keep_indexed(self) -> None:
        await asyncio.Event().wait()

    async def close(self) -> None:
        pass

    async def recall(self, asker: Asker, message: str) -> Recall:
        return await self._memories.recall(asker, message)

    def canonical(self, asker: Asker, path: str) -> str:
        return self._places.to_write(asker, path).path

    async def exists(self, asker: Asker, path: str) -> bool:
        try:
            return any(self._places.to_read(asker, name).file.is_file() for name in (path, f"{path}.md"))
        except ToolError:
            return False

    async def read_bytes(self, asker: Asker, reference: str) -> tuple[str, bytes]:
        for name in (reference, f"{reference}.md"):
            place = self._places.to_read(asker, name)
            if (raw := await asyncio.to_thread(files.load, place)) is not None:
                return place.path, raw
        raise ToolError(f"There is no note at {reference}. Find it with search_notes.")

    async def read(self, asker: Asker, reference: str) -> Note:
        path, raw = await self.read_bytes(asker, reference)
        return Note(path, decode(raw).text, version_of(raw))

    async def write(
        self,
        asker: Asker,
        key: str,
        path: str,
        content: str,
        base_version: str | None = None,
        *,
        approved: bool = False,
    ) -> Note:
        return await self.edit(asker, key, path, changes.overwrite(content, base_version), approved=approved)

    async def append(self, asker: Asker, key: str, path: str, text: str, *, approved: bool = False) -> Note:
        return await self.edit(asker, key, path, changes.append(text), approved=approved)

    async def edit(self, asker: Asker, key: str, path: str, change: Change, *, approved: bool = False) -> Note:
        place = self._places.to_write(asker, path)
        if self._places.instructs(place, await self._vault.snapshot()) and not (approved and asker.trusted):
            raise ToolError(f"{place.named} instructs Kala, so only the owner can change it, after a tap.")
        return await self._writer.edit(asker, key, place, change)

    async def save_new(self, asker: Asker, key: str, path: str, content: bytes) -> str:
        return await self._writer.create(asker, key, self._places.to_write(asker, path, text=False), content, bool)
