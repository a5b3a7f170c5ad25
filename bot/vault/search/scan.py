"""Bringing the index into line with the vault's files, a little at a time. All of it blocks."""

import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from bot.config.layout import is_debris, is_under
from bot.core.decoding import decode
from bot.integrations.documents import DOCUMENT_SUFFIXES
from bot.store.search import IndexedDocument, TextIndex
from bot.vault.notes.files import MAX_TEXT_BYTES
from bot.vault.notes.permissions import TEXT_SUFFIXES, Permissions
from bot.vault.search.terms import note_terms

SLICE_SECONDS = 0.015
"""Of CPU time, so that a busy machine doesn't pay for a commit after every few notes."""
MAX_SLICE_SECONDS = 0.2
PAGE = 250


class Scanner:
    def __init__(self, permissions: Permissions, text_index: TextIndex) -> None:
        self._permissions, self._text_index = permissions, text_index

    def scan(self) -> Iterator[None]:
        """Yields after each slice of work. Only a page of names is held at a time, and only what changed is read."""
        root, after = str(self._permissions.root), ""
        while os.path.isdir(root) and (page := self._text_index.page(after, PAGE)):  # a missing mount empties nothing
            yield from self.refresh([path for path, stamp in page if _stamp(f"{root}/{path}") != stamp])
            after = page[-1][0]
        paths = self.walk()
        while found := list(islice(paths, PAGE)):
            known = self._text_index.stamps(found)
            yield from self.refresh([path for path in found if path not in known])
        self._text_index.mark_built()

    def refresh(self, paths: Iterable[str]) -> Iterator[None]:
        """Read these again, whatever their stamps say. Yields after each slice of work."""
        root, is_over = str(self._permissions.root), _slice()
        documents: list[IndexedDocument] = []
        gone: list[str] = []
        for path in paths:
            if document := _document(root, path):
                documents.append(document)
            else:
                gone.append(path)
            if is_over():
                self._text_index.update(documents, gone)
                yield
                documents, gone, is_over = [], [], _slice()
        if documents or gone:
            self._text_index.update(documents, gone)
        yield

    def walk(self, top: str = "") -> Iterator[str]:
        """The files that belong in the index, shallow ones first. A link is left out, since its target is in."""
        root, waiting = self._permissions.root, [f"{top}/" if top else ""]
        while waiting:
            folder = waiting.pop()
            try:
                with os.scandir(root / folder) as entries:
                    for entry in entries:
                        path = folder + entry.name
                        if entry.is_dir(follow_symlinks=False):
                            waiting += [f"{path}/"] if self._is_open(path) else []
                        elif entry.is_file(follow_symlinks=False) and _is_searchable(entry.name):
                            yield path
            except OSError:
                continue

    def wants(self, path: str) -> bool:
        return _is_searchable(path) and self._is_open(path)

    def _is_open(self, path: str) -> bool:
        return _is_plain(path) and not is_under(path, self._permissions.data_folder)


def read_text(file: str) -> str:
    """Of a document or an outsize text, only the name is searched."""
    if not file.lower().endswith(TEXT_SUFFIXES):
        return ""
    with open(file, "rb") as opened:
        return decode(opened.read()).text if os.fstat(opened.fileno()).st_size <= MAX_TEXT_BYTES else ""


def _slice() -> Callable[[], bool]:
    """Tells whether the slice that starts now is over. All of it is in one thread."""
    cpu, clock = time.thread_time() + SLICE_SECONDS, time.monotonic() + MAX_SLICE_SECONDS
    return lambda: time.thread_time() > cpu or time.monotonic() > clock


def _is_searchable(path: str) -> bool:
    return path.lower().endswith(TEXT_SUFFIXES + DOCUMENT_SUFFIXES) and _is_plain(path)


def _is_plain(path: str) -> bool:
    """A name that is not Unicode can't be stored, or typed by a model."""
    return not is_debris(path) and (path.isascii() or path.encode(errors="replace").decode() == path)


def _stamp(file: str) -> str | None:
    try:
        status = os.lstat(file)
    except OSError:
        return None
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}" if stat.S_ISREG(status.st_mode) else None


def _document(root: str, path: str) -> IndexedDocument | None:
    if (stamp := _stamp(f"{root}/{path}")) is None:
        return None
    try:
        text = read_text(f"{root}/{path}")
    except OSError:
        text, stamp = "", "unread"  # so that the next scan tries again
    return IndexedDocument(path, stamp, note_terms(path, text))
