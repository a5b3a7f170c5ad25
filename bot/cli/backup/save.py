"""Making a backup, while the bot runs."""

import os
import sqlite3
import stat
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from bot.cli.backup import postgres
from bot.cli.backup.archive import (
    DATABASES,
    DUMP,
    FORMAT,
    MAX_DEPTH,
    VAULT,
    WORK,
    Manifest,
    Packer,
    is_kalas_own,
    is_secret,
    sqlite_files,
)
from bot.config.settings import Settings
from bot.core.errors import KalaError
from bot.store.database import Database


@dataclass(frozen=True, slots=True)
class Saved:
    archive: Path
    manifest: Manifest
    skipped: list[str]
    """Each with its reason."""


def save(settings: Settings, wanted: Path, with_vault: bool, *, is_folder: bool = False) -> Saved:
    """The archive gets its name only once it is whole."""
    now = datetime.now(UTC)
    archive = wanted / f"kala-backup-{now:%Y%m%d-%H%M%S}.tar.gz" if is_folder or wanted.is_dir() else wanted
    if os.path.lexists(archive) and not (archive.is_file() and archive.stat().st_size == 0):
        raise KalaError(f"{archive} exists already. Choose another name, or name a folder to get a dated one.")
    if not (settings.data_dir.is_dir() or settings.vault.is_dir() or settings.database_url):
        raise KalaError(f"There is nothing to back up at {settings.data_dir}. Run this in the bot's folder.")
    try:
        archive.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".kala-backup-", dir=archive.parent) as scratch:
            draft = Path(scratch).resolve() / "archive"
            manifest, skipped = _write(settings, draft, with_vault and settings.vault.is_dir(), now)
            draft.replace(archive)
    except (OSError, sqlite3.Error) as error:
        raise KalaError(f"No backup was made: {error}. Check the free space and the rights there.") from None
    return Saved(archive, manifest, skipped)


def _write(settings: Settings, draft: Path, with_vault: bool, now: datetime) -> tuple[Manifest, list[str]]:
    """The vault is copied after the database, so that every note that the database names is there."""
    db, scratch = Database.of(settings), draft.parent
    copies = _copy_sqlite(sqlite_files(settings, db), scratch)
    if db.shared:
        copies.append(postgres.dump(db.url, scratch / DUMP))
    folders = {WORK: settings.data_dir / WORK} | ({VAULT: settings.vault} if with_vault else {})
    skipped: list[str] = []
    draft.touch(0o600)
    with draft.open("wb") as file:
        with tarfile.open(fileobj=file, mode="w:gz", compresslevel=3) as tar:
            packer = Packer(tar, scratch)
            for copy in copies:
                with copy.open("rb") as source:
                    packer.file(f"{DATABASES}/{copy.name}", source)
            for name, root in folders.items():
                if root.is_dir():
                    skipped += _pack(packer, name, root.resolve(), lambda p: p == scratch or is_kalas_own(p, settings))
            created = f"{now:%Y-%m-%dT%H:%M:%SZ}"
            manifest = Manifest(FORMAT, created, "postgresql" if db.shared else "sqlite", with_vault, packer.files)
            packer.finish(manifest)
        file.flush()
        os.fsync(file.fileno())
    return manifest, skipped


def _copy_sqlite(files: dict[str, Path], into: Path) -> list[Path]:
    """Open a read snapshot of each file, checkpoints before the database, and only then copy.

    Checkpoints that lag behind the database make a run repeat a step, as after a crash. Ones that were ahead of it
    would skip steps whose effects the database doesn't hold, and would count unfinished runs as done.
    """
    with ExitStack() as stack:
        present = {name: path for name, path in files.items() if path.exists()}
        sources = {name: stack.enter_context(closing(sqlite3.connect(path, 30))) for name, path in present.items()}
        for source in sources.values():
            source.execute("BEGIN")
            source.execute("SELECT count(*) FROM sqlite_master").fetchall()
        for name, source in sources.items():
            with closing(sqlite3.connect(into / name)) as copy:
                source.backup(copy)
    return [into / name for name in present]


def _pack(packer: Packer, top: str, root: Path, is_foreign: Callable[[Path], bool]) -> Iterator[str]:
    """Yields what it skips. No link is followed, since a sandboxed command could point one at a secret."""

    def refuse(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            raise error

    for folder, folders, files, descriptor in os.fwalk(root, onerror=refuse):
        here = Path(top, Path(folder).relative_to(root))
        packer.folder(str(here))
        if len(here.parts) + 1 >= MAX_DEPTH:
            folders.clear()
            yield f"{here} (nested too deeply)"
            continue
        links = [name for name in folders if Path(folder, name).is_symlink()]
        folders[:] = sorted(name for name in folders if name not in links and not is_foreign(Path(folder, name)))
        for name in sorted(files + links):
            if reason := _pack_file(packer, here / name, descriptor):
                yield f"{here / name} ({reason})"


def _pack_file(packer: Packer, name: Path, folder: int) -> str:
    if is_secret(name.name):
        return "it may hold secrets"
    try:
        if not stat.S_ISREG(os.lstat(name.name, dir_fd=folder).st_mode):
            return "a link or a special file"
        descriptor = os.open(name.name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    except FileNotFoundError:
        return ""
    except PermissionError:
        return "not readable"
    with open(descriptor, "rb") as source:
        packer.file(str(name), source)
    return ""
