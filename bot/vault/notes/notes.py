"""The interface through which tools and commands read, search and write the vault."""

from collections.abc import Awaitable, Callable, Sequence, Set
from contextlib import suppress
from functools import partial
from itertools import islice

from bot.config.layout import INBOX
from bot.config.settings import Settings
from bot.core.chat import Requester
from bot.core.errors import ToolError
from bot.core.threads import in_thread
from bot.store.catalog import Selection, TaskQuery
from bot.store.chat_search import ChatMessage
from bot.store.database import Database
from bot.store.search import IndexFault
from bot.vault.notes import changes
from bot.vault.notes.changes import Change
from bot.vault.notes.files import MAX_FILE_BYTES, Note, Undone
from bot.vault.notes.moves import Moved, MovePlan, Mover
from bot.vault.notes.permissions import TEXT_SUFFIXES, Permissions, VaultPath
from bot.vault.notes.reader import Reader
from bot.vault.notes.recall import Memories, Recall, Remembered
from bot.vault.notes.writer import Writer, current
from bot.vault.search.index import Index
from bot.vault.search.listing import FoundNotes, FoundTask, FoundTasks
from bot.vault.search.passages import Passage
from bot.vault.snapshot.live import LiveVault

MAX_REFRESHED = 12
"""Of the paths that a move touches, this many are indexed at once. The rest are found as an editor's changes are."""

MoveReview = Callable[[MovePlan, Set[str]], Awaitable[None]]
"""Is given a plan and those of its paths that instruct Kala, which need the owner's tap. It raises to refuse."""


class Notes:
    """Every call keeps to the requester's rights, and raises a ToolError that names the cause and the fix.

    A write happens once for its key, however often it is repeated and wherever a crash cut it short.
    """

    def __init__(self, settings: Settings, db: Database, vault: LiveVault) -> None:
        self._vault = vault
        self._permissions = Permissions(settings, lambda: vault.last)
        self._index = Index(settings, db, self._permissions)
        self._reader = Reader(self._permissions, vault, self._index)
        self._writer = Writer(self._permissions, db)
        self._memories = Memories(self._permissions)

    async def keep_indexed(self) -> None:
        """Runs until it is cancelled. One process is enough."""
        await self._index.keep(self._vault)

    async def close(self) -> None:
        await self._index.close()

    # Memory

    async def recall(self, requester: Requester, message: str | None, persona: str | None = None) -> Recall:
        """For the prompt in which this persona answers this message. With neither, all that is remembered."""
        return (await self._remembered(requester)).recall(message, persona)

    def is_memory(self, requester: Requester, path: str) -> bool:
        return self._permissions.is_memory(requester, path)

    async def feeds_memory(self, requester: Requester, path: str) -> bool:
        """Whether a note at this canonical path is a memory note, or is embedded in one of theirs."""
        await self._vault.snapshot()  # a persona may have joined
        remembered = await self._remembered(requester)
        return self.is_memory(requester, path) or remembered.embeds(path)

    async def _remembered(self, requester: Requester) -> Remembered:
        return await self._memories.of(requester, self._vault.last)

    # Reading

    async def exists(self, requester: Requester, path: str) -> bool:
        with suppress(ToolError):
            return await in_thread(self._reader.file_at, requester, path) is not None
        return False

    async def read(self, requester: Requester, reference: str, *, check: Callable[[str], None] | None = None) -> Note:
        """A document gives its text, a skill has its embeds resolved, and a folder gives what is in it.

        `check` is given the path before anything is read, and may refuse it.
        """
        target = await self._reader.locate(requester, reference)
        if check:
            check(target.place.path)
        return await self._reader.note(requester, target)

    async def read_bytes(self, requester: Requester, reference: str) -> tuple[str, bytes]:
        place = (await self._reader.locate(requester, reference)).place
        return place.path, await in_thread(self._reader.content, place)

    def written_by_others(self, requester: Requester, *paths: str) -> bool:
        return self._permissions.written_by_others(requester, *paths)

    async def has_outside_text(self, requester: Requester) -> bool:
        return await in_thread(self._permissions.has_outside_text, requester)

    # Searching

    async def search(self, requester: Requester, query: str, limit: int) -> list[VaultPath]:
        return await self._index.ask(lambda finder: finder.search(requester, query, limit))

    async def passages(
        self, requester: Requester, query: str, is_open: Callable[[str], bool], vector: Sequence[float] | None = None
    ) -> list[Passage]:
        """As many as fit in a result, from the notes whose paths `is_open` accepts. `vector` embeds the query."""
        return await self._index.passages(requester, query, is_open, vector)

    async def embed_some(self, embed: Callable[[list[str]], Awaitable[list[list[float]]]], batch: int) -> bool:
        return await self._index.embed_some(embed, batch)

    async def find(self, requester: Requester, selection: Selection, contains: str, limit: int) -> FoundNotes:
        return await self._index.consult(lambda lister: lister.notes(requester, selection, contains, limit))

    async def open_tasks(self, requester: Requester, limit: int, query: TaskQuery) -> FoundTasks:
        """By day, then priority, with the undated last."""
        return await self._index.consult(lambda lister: lister.open_tasks(requester, query, limit))

    async def ringing_tasks(self) -> list[FoundTask]:
        """Everyone's open tasks that have a time. The signal `catalog.TASKS_CHANGED` tells when to ask again."""
        return await self._index.consult(lambda lister: lister.ringing_tasks())

    async def is_indexed(self) -> bool:
        """False until the whole vault has been read once."""
        return await self._index.is_built()

    async def index_backlog(self) -> str:
        return await self._index.backlog()

    async def backlinks(self, requester: Requester, path: str, limit: int) -> list[str]:
        """Backlinks are optional, so a faulty index gives none, and no error."""
        with suppress(IndexFault):
            return await self._index.ask(lambda finder: finder.backlinks(requester, path, limit))
        return []

    async def search_chats(self, requester: Requester, query: str, limit: int) -> list[ChatMessage]:
        return await self._index.said(requester.conversation_id.chat, query, limit)

    # Writing

    async def meant(self, requester: Requester, reference: str) -> str:
        """The path of the note that a link, a title or an alias names, or that a new one of that title would have."""
        return await self._reader.meant(requester, reference)

    async def section_in(self, requester: Requester, reference: str) -> tuple[str, str]:
        """`Note#Heading` as the note's name and the section. A plain name has an empty section."""
        return await in_thread(self._reader.section_in, requester, reference)

    def uses_markdown_links(self) -> bool:
        return self._permissions.conventions.markdown_links

    def received_folder(self, requester: Requester) -> str:
        """Where a file that this person sends is saved."""
        return self._permissions.attachments if requester.trusted else INBOX

    def canonical(self, requester: Requester, path: str) -> str:
        """The vault-relative path that a write would go to."""
        return self._permissions.to_write(requester, path).path

    async def current(self, requester: Requester, path: str) -> Note:
        """The note that a write to this path would change. One that doesn't exist is empty, and has no version."""
        return await in_thread(lambda: current(self._text_place(requester, path)))

    async def instructs(self, requester: Requester, path: str) -> bool:
        snapshot = await self._vault.snapshot()
        return await in_thread(
            lambda: self._permissions.instructs(self._permissions.to_write(requester, path), snapshot)
        )

    async def has_written(self, key: str) -> bool:
        return await self._writer.has_written(key)

    async def write(
        self,
        requester: Requester,
        key: str,
        path: str,
        content: str,
        base_version: str | None = None,
        *,
        approved: bool = False,
    ) -> Note:
        """Create a note, or replace the version that is named."""
        return await self.edit(requester, key, path, changes.overwrite(content, base_version), approved=approved)

    async def append(self, requester: Requester, key: str, path: str, text: str, *, approved: bool = False) -> Note:
        return await self.edit(requester, key, path, changes.append(text), approved=approved)

    async def edit(
        self,
        requester: Requester,
        key: str,
        path: str,
        change: Change,
        *,
        approved: bool = False,
        undoable: bool = True,
    ) -> Note:
        """`approved` says that the owner has seen the change, which a note that instructs Kala needs."""
        place = await in_thread(self._text_place, requester, path)
        if (
            not (approved and requester.trusted)
            and await self.instructs(requester, path)
            and not await self.has_written(key)
        ):
            raise _instructs(place)
        note = await self._writer.edit(requester, key, place, change, undoable)
        await self._index.refresh(note.path)
        return note

    async def save_new(self, requester: Requester, key: str, path: str, content: bytes) -> str:
        """Save a file of any kind under this name, or under a free one like it. Returns its path."""
        if len(content) > MAX_FILE_BYTES:
            raise ToolError(f"That file is too large: the limit is {MAX_FILE_BYTES // 2**20} MiB. Split it.")
        wanted = await in_thread(self._permissions.to_write, requester, path, text=False)
        snapshot, remembered = await self._vault.snapshot(), await self._remembered(requester)
        if self._permissions.instructs(wanted.folder, snapshot):
            raise _instructs(wanted)

        def is_harmless(place: VaultPath) -> bool:
            in_memory = self.is_memory(requester, place.path) or remembered.embeds(place.path)
            return not in_memory and not self._permissions.instructs(place, snapshot)

        saved = await self._writer.create(requester, key, wanted, content, is_harmless)
        await self._index.refresh(saved)
        return saved

    async def move(self, requester: Requester, key: str, path: str, to: str, review: MoveReview | None = None) -> Moved:
        """Move or rename a file or a folder, and mend the links to it. Without a `review`, no instruction changes."""

        async def begin(mover: Mover) -> Moved:
            source = await self._reader.to_move(requester, path)
            renames = source.is_folder() and path.rstrip().endswith("/")
            target = await in_thread(self._permissions.destination, requester, source, to, renames=renames)
            return await mover.move(requester, key, source.path, target.path, partial(self._review, requester, review))

        moved = await self._writer.move(requester, key, begin)
        await self._refresh(moved.source, moved.target, *moved.mended)
        return moved

    async def delete(self, requester: Requester, key: str, path: str, review: MoveReview | None = None) -> Moved:
        """Move a file or a folder to the trash. Links to it stay as they are."""

        async def begin(mover: Mover) -> Moved:
            source = await self._reader.to_move(requester, path)
            return await mover.delete(requester, key, source.path, partial(self._review, requester, review))

        moved = await self._writer.move(requester, key, begin)
        await self._refresh(moved.source, moved.target)
        return moved

    async def undo(self, requester: Requester, key: str) -> Undone | None:
        """Take back the last write for this person in this chat. None if there is none."""
        if undone := await self._writer.undo(requester, key):
            await self._refresh(undone.moved_from, undone.path)
        return undone

    async def _review(self, requester: Requester, review: MoveReview | None, plan: MovePlan) -> None:
        snapshot = await self._vault.snapshot()
        instructing = await in_thread(self._permissions.instructing, plan.touched, snapshot)
        if instructing and not (review and requester.trusted):
            raise ToolError(f"This would change what instructs Kala, which needs the owner's tap. Leave {plan.source}.")
        if review:
            await review(plan, instructing)

    async def _refresh(self, old: str, new: str, *mended: str) -> None:
        inside = await in_thread(lambda: list(islice(self._permissions.walk(new), MAX_REFRESHED))) if new else []
        moved = (path for file in inside for path in (file, old + file.removeprefix(new)))
        for path in filter(None, [old, new, *moved, *mended][:MAX_REFRESHED]):
            await self._index.refresh(path)

    def _text_place(self, requester: Requester, path: str) -> VaultPath:
        place = self._permissions.to_write(requester, path)
        if not place.path.lower().endswith(TEXT_SUFFIXES):
            raise ToolError(f"{place.named} is not a text note. Give a name that ends in {', '.join(TEXT_SUFFIXES)}.")
        return place


def _instructs(place: VaultPath) -> ToolError:
    return ToolError(f"{place.named} instructs Kala, so it changes only after the owner's tap. Use another path.")
