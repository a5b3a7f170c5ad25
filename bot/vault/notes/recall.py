"""USER.md and MEMORY.md as a prompt holds them."""

import asyncio
import logging
import posixpath
import threading
from collections.abc import Callable
from dataclasses import dataclass

from bot.config import layout
from bot.config.layout import fold
from bot.core.chat import Requester
from bot.core.decoding import decode
from bot.core.errors import ToolError
from bot.vault.markdown.document import from_text
from bot.vault.markdown.outline import prose
from bot.vault.markdown.properties import prompt_text
from bot.vault.notes import files
from bot.vault.notes.facts import is_heading
from bot.vault.notes.memory_budget import MemoryBudget
from bot.vault.notes.permissions import Permissions, home
from bot.vault.snapshot.disk import Disk
from bot.vault.snapshot.embeds import Embeds
from bot.vault.snapshot.note_cache import NoteCache

SHARE_CHARS = {layout.USER: 16_000, layout.MEMORY: 8_000}
"""Each note's share of the prompt: about 4,000 and 2,000 tokens."""
MAX_PEOPLE_KEPT = 64
MAX_STATS_ON_LOOP = 50

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Recall:
    user: str
    memory: str


@dataclass(frozen=True, slots=True)
class Remembered:
    user: MemoryBudget
    memory: MemoryBudget
    embedded: frozenset[str]

    def embeds(self, path: str) -> bool:
        return any(f"/{fold(path)}".endswith(f"/{name}") for name in self.embedded)


class Memories:
    def __init__(self, permissions: Permissions) -> None:
        self._permissions = permissions
        self._readers: dict[str, _Reader] = {}

    async def of(self, requester: Requester) -> Remembered:
        """With every edit made before this call."""
        reader = self._readers.pop(home(requester), None) or _Reader(self._permissions, requester)
        self._readers[home(requester)] = reader
        if len(self._readers) > MAX_PEOPLE_KEPT:
            del self._readers[next(iter(self._readers))]
        return reader.unchanged() or await asyncio.to_thread(reader.read)


class _Reader:
    def __init__(self, permissions: Permissions, requester: Requester) -> None:
        self._permissions, self._requester = permissions, requester
        self._disk = Disk(permissions.root)
        self._lock = threading.Lock()
        self._last: Remembered | None = None

    def unchanged(self) -> Remembered | None:
        """Quick enough for the event loop."""
        if not self._lock.acquire(blocking=False):
            return None
        try:
            return self._last if self._disk.dependencies <= MAX_STATS_ON_LOOP and not self._disk.changed() else None
        finally:
            self._lock.release()

    def read(self) -> Remembered:
        with self._lock:
            last, self._last = self._last, None
            if last is None or self._disk.changed():
                library = _GuardedLibrary(self._disk, self._may_embed)
                library.begin()
                embeds = Embeds(library)
                user = self._budget(layout.USER, embeds, last.user if last else None)
                memory = self._budget(layout.MEMORY, embeds, last.memory if last else None)
                linked = (fold(entry.real_path) for entry in library.entries.values())
                last = Remembered(user, memory, frozenset([*embeds.named, *filter(None, linked)]))
            self._last = last
            return last

    def _budget(self, name: str, embeds: Embeds, last: MemoryBudget | None) -> MemoryBudget:
        try:
            text = self._text(name, embeds)
        except ToolError as error:
            log.warning("%s", error)
            text = f"[{error}]"
        text = "" if all(map(is_heading, filter(str.strip, text.split("\n")))) else text
        return last if last and last.text == text else MemoryBudget(name, text, SHARE_CHARS[name])

    def _text(self, name: str, embeds: Embeds) -> str:
        path = self._disk.locate(posixpath.join(home(self._requester), name))
        if path is None or self._disk.file(path) is None:  # both calls make it a file that `changed` looks at
            return ""
        text = decode(files.load(self._permissions.at(self._requester, path), files.MAX_TEXT_BYTES) or b"").text
        if "![[" in text and not (document := from_text(path, text)).note.broken:
            return prose(embeds.expand(document).lines).trusted
        return prompt_text(text.replace("\0", ""))

    def _may_embed(self, name: str, path: str) -> bool:
        """An outsider's file can't become a memory just by having the name of a missing note."""
        foreign = self._permissions.written_by_others(self._requester, path) and "/" not in name
        return not foreign and self._permissions.allows(self._requester, path)


class _GuardedLibrary(NoteCache):
    def __init__(self, disk: Disk, allowed: Callable[[str, str], bool]) -> None:
        super().__init__(disk)
        self._allowed = allowed

    def find(self, name: str, beside: str) -> str | None:
        path = super().find(name, beside)
        return path if path and self._allowed(name, path) else None
