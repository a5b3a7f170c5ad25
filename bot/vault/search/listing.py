"""Blocking queries on the catalogue: notes by their facts, and open tasks."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from bot.config import layout
from bot.config.layout import fold
from bot.core.chat import Requester
from bot.core.codec import load
from bot.core.errors import ToolError
from bot.core.text import shorten, storable
from bot.store import catalog
from bot.store.catalog import Selection, TaskQuery
from bot.store.search import TextIndex
from bot.vault.markdown import properties
from bot.vault.markdown.tasks import Checkbox
from bot.vault.notes.listing import MAX_FOLDERS, folders_of
from bot.vault.notes.permissions import Permissions, folders
from bot.vault.search import terms
from bot.vault.search.fields import fields_of
from bot.vault.search.scan import MARKDOWN_SUFFIXES, Scanner
from bot.vault.search.words import MAX_QUERY_WORDS, words_in

MAX_READ = 1000
"""How many notes are read in search of a literal text."""
PLENTY = 2000
MAX_SUGGESTED = 10_000
OPENING_CHARS = 100


@dataclass(frozen=True, slots=True)
class FoundNote:
    path: str
    fields: dict[str, list[str]]
    excerpt: str
    """The line that holds the text asked for, or else the note's opening."""


@dataclass(frozen=True, slots=True)
class FoundNotes:
    notes: list[FoundNote]
    total: int
    exact: bool = True
    """False if there were too many to read, so that the total is a lower bound."""


@dataclass(frozen=True, slots=True)
class FoundTask:
    path: str
    task: Checkbox

    @property
    def id(self) -> str:
        return self.task.id_in(self.path)


@dataclass(frozen=True, slots=True)
class FoundTasks:
    tasks: list[FoundTask]
    total: int


class Lister:
    def __init__(self, permissions: Permissions, text_index: TextIndex, scanner: Scanner) -> None:
        self._permissions, self._text_index, self._scanner = permissions, text_index, scanner

    def notes(self, requester: Requester, selection: Selection, contains: str, limit: int) -> FoundNotes:
        """The last changed first. Templates count only when their folder is asked for."""
        folder = self._folder(requester, selection.folder)
        in_templates = bool(folder) and self._scanner.conventions.is_template(folder)
        areas = list(map(fold, folders(requester)))
        selection = replace(selection, areas=areas, folder=fold(folder), templates=in_templates)
        with self._text_index.reading() as db:
            total = catalog.count(db, selection)
            paths = catalog.newest(db, selection, MAX_READ if contains else limit, plentiful=total > PLENTY)
        exact = True
        if contains:
            if total > MAX_READ:
                paths, exact = self._likely_to_contain(requester, selection, contains)
            paths = [path for path in paths if fold(contains) in fold(self._scanner.text(path))]
            total = len(paths)
        shown = [path for path in paths[:limit] if self._is_there(requester, path)]
        missing = len(paths[:limit]) - len(shown)
        return FoundNotes([self._found(path, contains) for path in shown], total - missing, exact)

    def open_tasks(self, requester: Requester, query: TaskQuery, limit: int) -> FoundTasks:
        """The owner's tasks are not those in other chats' folders."""
        areas = list(map(fold, folders(requester) or ("", layout.SHARED)))
        folded = [storable(fold(word)) for word in query.words[:MAX_QUERY_WORDS]]
        with self._text_index.reading() as db:
            rows, total = catalog.open_tasks(db, areas, replace(query, words=folded), limit)
        return FoundTasks([FoundTask(path, load(Checkbox, task)) for path, task in rows], total)

    def ringing_tasks(self) -> list[FoundTask]:
        with self._text_index.reading() as db:
            return [FoundTask(path, load(Checkbox, task)) for path, task in catalog.ringing_tasks(db)]

    def _folder(self, requester: Requester, typed: str) -> str:
        if not typed.strip("/. "):
            return ""
        place = self._permissions.top(requester, typed) or self._permissions.to_read(requester, typed)
        if not place.is_folder():
            known = "; ".join(islice(folders_of(self._permissions, requester), MAX_FOLDERS)) or "none yet"
            raise ToolError(f"There is no folder {shorten(typed, 80)!r}. Folders: {storable(known)}")
        return place.path

    def _likely_to_contain(self, requester: Requester, selection: Selection, text: str) -> tuple[list[str], bool]:
        """Those that have the text's words, and whether that is all of them. Its last word may be cut short."""
        words = words_in(text)[:MAX_QUERY_WORDS]
        match = [*((word,) for word in words[:-1]), *((f"{word}*",) for word in words[-1:])]
        among = self._text_index.find([*match, *terms.scope(requester)], MAX_SUGGESTED) if words else None
        with self._text_index.reading() as db:
            paths = catalog.newest(db, selection, MAX_READ + 1, among, plentiful=True)
        return paths[:MAX_READ], len(paths) <= MAX_READ and len(among or ()) < MAX_SUGGESTED

    def _is_there(self, requester: Requester, path: str) -> bool:
        with suppress(ToolError):
            return self._permissions.at(requester, path).is_file() and not self._scanner.conventions.ignores(path)
        return False

    def _found(self, path: str, contains: str) -> FoundNote:
        text = self._scanner.text(path)
        is_markdown = path.lower().endswith(MARKDOWN_SUFFIXES)
        note = properties.split(text) if is_markdown else properties.ParsedNote("")
        if contains:
            spot = max(text.lower().find(contains.lower()), 0)
            start = max(text.rfind("\n", 0, spot) + 1, spot - OPENING_CHARS // 2)
            opening = text[start : start + 2 * OPENING_CHARS].partition("\n")[0]
        else:
            opening = (note.body if is_markdown else text).lstrip()[: 2 * OPENING_CHARS]
        return FoundNote(path, fields_of(path, note), storable(shorten(opening, OPENING_CHARS)))
