"""Work out what an import from another assistant would change in the vault."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bot.cli.setup.merge import appended, as_bullets, merged_soul
from bot.cli.setup.scrub import SECRET_FILE, Scrubber, configured_secrets
from bot.config import layout
from bot.config.folder import save
from bot.config.secrets import REDACTED
from bot.core.decoding import MAX_NOTE_BYTES, Decoded, decode
from bot.core.errors import KalaError
from bot.vault.snapshot.loader import read_snapshot
from bot.vault.starter import has_team, starter_vault

MAX_SKILL_DEPTH = 4
TOO_LARGE = f"over the limit of {MAX_NOTE_BYTES // 2**20} MiB for a note"
_NOT_SKILL_FILES = ("node_modules", "__pycache__", "venv")


@dataclass(frozen=True, slots=True)
class Assistant:
    name: str
    home: str
    soul: tuple[str, ...]
    user: str
    memory: str
    bullets: Callable[[str], str] = str
    """Turns its user and memory files into Markdown."""


ASSISTANTS = {
    "hermes": Assistant("Hermes", "~/.hermes", ("SOUL.md",), "memories/USER.md", "memories/MEMORY.md", as_bullets),
    "openclaw": Assistant("OpenClaw", "~/.openclaw/workspace", ("IDENTITY.md", "SOUL.md"), "USER.md", "MEMORY.md"),
    "nanobot": Assistant("nanobot", "~/.nanobot/workspace", ("SOUL.md",), "USER.md", "memory/MEMORY.md"),
}


@dataclass(frozen=True, slots=True)
class Change:
    path: str
    """In the vault."""
    before: Decoded
    after: str

    @property
    def added(self) -> list[str]:
        old = set(self.before.text.split("\n"))
        return [line for line in self.after.split("\n") if line.strip() and line not in old]

    @property
    def secrets_removed(self) -> int:
        return self.after.count(REDACTED) - self.before.text.count(REDACTED)

    def apply(self, vault: Path) -> None:
        path = vault / self.path
        save(path, self.before.encode(self.after), mode=path.stat().st_mode & 0o777 if path.exists() else 0o644)


def workspace_of(assistant: Assistant, folder: Path) -> Path:
    """The folder that holds the notes. People also name the one above it."""
    marks = (*assistant.soul, assistant.user, assistant.memory, "skills", "memory")
    for place in (folder / "workspace", folder) if assistant.home.endswith("workspace") else (folder,):
        if any(os.path.exists(place / layout.locate(place, mark)) for mark in marks):
            return place
    raise KalaError(
        f"{folder} holds no {assistant.name} notes, such as SOUL.md or {assistant.memory}. "
        f"Name their folder: kala import {assistant.name.lower()} FOLDER"
    )


class Plan:
    """The changes, and the files that are left behind with the reason for each. Making a plan writes nothing."""

    def __init__(self, assistant: Assistant, source: Path, vault: Path, secrets: Iterable[str]) -> None:
        self._source, self._vault = source, vault
        self._starter = None if has_team(vault) else starter_vault()
        homes = (source, source.parent) if source.name.startswith("workspace") else (source,)
        self._scrub = Scrubber([*secrets, *configured_secrets(*homes)])
        self.changes: list[Change] = []
        self.skipped: dict[str, str] = {}

        team = {persona.name: persona.domain for persona in read_snapshot(self._starter or vault).personas}
        soul = "\n\n".join(filter(None, map(self._read, assistant.soul)))
        self._merge(layout.SOUL, soul, partial(merged_soul, origin=assistant.name, team=team))
        self._merge(layout.USER, assistant.bullets(self._read(assistant.user)))
        self._merge(layout.MEMORY, assistant.bullets(self._read(assistant.memory)))
        for path in self._files("memory"):
            if layout.is_note(path) and layout.fold(path) != layout.fold(assistant.memory):
                self._merge(f"{layout.JOURNAL}/{path.partition('/')[2]}", self._read(path))
        self._skills()

    def _merge(self, path: str, incoming: str, merge: Callable[[str, str], str] = appended) -> None:
        if not incoming.strip():
            return
        path = layout.locate(self._vault, path)
        before = self._current(path)
        after = merge(before.text, incoming)
        if after != before.text and len(before.encode(after)) > MAX_NOTE_BYTES:
            self.skipped[f"the text for {path}"] = f"the result would be {TOO_LARGE}"
        elif after != before.text:
            self.changes.append(Change(path, before, after))

    def _skills(self) -> None:
        names: set[str] = set()
        for folder in self._skill_folders(self._source / "skills"):
            inside = folder.relative_to(self._source)
            name = "-".join(inside.parts[1:]) if folder.name.casefold() in names else folder.name
            names.add(name.casefold())
            files = {path[len(inside.as_posix()) + 1 :]: path for path in self._files(inside.as_posix())}
            texts = {f"{layout.SKILLS}/{name}/{file}": self._read(path) for file, path in files.items()}
            current = {path: self._current(layout.locate(self._vault, path)).text for path in texts}
            if any(current[path] not in ("", text) for path, text in texts.items()):
                self.skipped[inside.as_posix()] = f"the vault has its own {layout.SKILLS}/{name}"
                continue
            for path, text in texts.items():
                self._merge(path, "" if current[path] else text)

    def _skill_folders(self, folder: Path, depth: int = 0) -> Iterator[Path]:
        if depth and (folder / layout.locate(folder, "SKILL.md")).is_file():
            yield folder
        elif depth < MAX_SKILL_DEPTH and os.path.isdir(folder):
            for child in sorted(folder.glob("[!.]*")):
                yield from self._skill_folders(child, depth + 1)

    def _files(self, top: str) -> Iterator[str]:
        for folder, folders, names in os.walk(self._source / layout.locate(self._source, top)):
            folders[:] = sorted(name for name in folders if not layout.is_debris(name) and name not in _NOT_SKILL_FILES)
            for name in sorted(name for name in names if not layout.is_debris(name)):
                yield Path(folder, name).relative_to(self._source).as_posix()

    def _read(self, path: str) -> str:
        """A source file without its secrets. One that is missing or left behind is empty."""
        file = self._source / layout.locate(self._source, path)
        try:
            if not os.path.lexists(file):
                return ""
            if not (reason := _refusal(file)):
                text = decode(file.read_bytes()).text
                if not re.search(r"[\0-\x08]", text):
                    return self._scrub(text)
                reason = "not text"
        except OSError as error:
            reason = f"can't be read: {error.strerror}"
        self.skipped[path] = reason
        return ""

    def _current(self, path: str) -> Decoded:
        """What the note holds now, or will hold once the starter notes are copied."""
        for root in filter(None, (self._vault, self._starter)):
            try:
                return decode((root / path).read_bytes())
            except FileNotFoundError:
                continue
            except OSError as error:
                raise KalaError(f"Can't read {root / path}: {error.strerror}. Mend that, then try again.") from None
        return Decoded()


def _refusal(file: Path) -> str:
    if SECRET_FILE.search(file.name):
        return "named like a file of secrets"
    if file.is_symlink() and not layout.is_note(os.path.realpath(file)):
        return "a link to something that is not a note"
    if file.stat().st_size > MAX_NOTE_BYTES:
        return TOO_LARGE
    return "" if file.is_file() else "not a file"
