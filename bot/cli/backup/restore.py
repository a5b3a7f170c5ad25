"""Bringing a backup into a folder. It is unpacked and checked whole before anything there is touched."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from bot.cli.backup import postgres
from bot.cli.backup.archive import (
    DATABASES,
    DUMP,
    VAULT,
    WORK,
    Manifest,
    damaged,
    is_kalas_own,
    is_secret,
    sqlite_files,
    unpack,
)
from bot.config.folder import CHAT_LOCK, LOCK, exclusively
from bot.config.settings import Settings
from bot.core.errors import KalaError
from bot.store.database import Database
from bot.vault.starter import check_own_vault

LOCKS = (LOCK, CHAT_LOCK)

Move = tuple[Path, Path]


@dataclass(frozen=True, slots=True)
class Restored:
    manifest: Manifest
    vault: bool
    aside: list[str]
    """Where the things that were there have gone."""


def restore(settings: Settings, archive: Path, with_vault: bool) -> Restored:
    if not archive.is_file():
        raise KalaError(f"There is no file at {archive}. Name an archive that `kala backup` made.")
    try:
        with ExitStack() as stack:
            for name in LOCKS:
                stack.enter_context(exclusively(settings.data_dir / name))
            staged = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="restoring-", dir=settings.data_dir)))
            manifest = unpack(archive, staged)
            return _put_in_place(settings, archive, manifest, staged, with_vault and manifest.vault)
    except OSError as error:
        raise KalaError(f"{archive} was not restored: {error}. Check the free space and the rights there.") from None


def _put_in_place(settings: Settings, archive: Path, manifest: Manifest, staged: Path, with_vault: bool) -> Restored:
    db, stamp = Database.of(settings), f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
    _check_kind(archive, manifest, db.shared)
    files = sqlite_files(settings, db)
    for name in files:
        _check_sqlite(archive, staged / DATABASES / name)
    aside = settings.data_dir / f"before-restore-{stamp}"
    moves = list(_data_moves(settings, files, staged, aside))
    if with_vault:
        check_own_vault(settings.vault)
        moves += _vault_moves(settings, staged / VAULT, aside / VAULT)
    with ExitStack() as undo:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(source, target)
            undo.callback(shutil.move, target, source)
        schema = postgres.restore(db.engine, staged / DATABASES / DUMP, stamp) if db.shared else ""
        undo.pop_all()
    places = [str(aside) if aside.exists() else "", schema and f"the schema {schema}"]
    return Restored(manifest, with_vault, list(filter(None, places)))


def _check_kind(archive: Path, manifest: Manifest, on_postgres: bool) -> None:
    if manifest.database == "postgresql" and not on_postgres:
        raise KalaError(f"{archive} holds a PostgreSQL database. Set KALA_DATABASE_URL to where it should go.")
    if manifest.database == "sqlite" and on_postgres:
        raise KalaError(f"{archive} holds an SQLite database. Unset KALA_DATABASE_URL to restore it.")


def _check_sqlite(archive: Path, file: Path) -> None:
    if file.exists():
        try:
            with closing(sqlite3.connect(file)) as db:
                (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
        except sqlite3.DatabaseError as error:
            verdict = str(error)
        if verdict != "ok":
            raise damaged(archive, f"{file.name} fails its check ({verdict})")


def _data_moves(settings: Settings, files: dict[str, Path], staged: Path, aside: Path) -> Iterator[Move]:
    """A database's journal goes with it. So do the search indexes, which describe the old notes and history."""
    journals = (Path(f"{path}{suffix}") for path in files.values() for suffix in ("", "-wal", "-shm", "-journal"))
    old = (*journals, *settings.data_dir.glob("search-*.db*"), settings.data_dir / WORK)
    yield from ((path, aside / path.name) for path in old if os.path.lexists(path))
    new = {staged / DATABASES / name: path for name, path in files.items()} | {staged / WORK: settings.data_dir / WORK}
    yield from ((source, target) for source, target in new.items() if source.exists())


def _vault_moves(settings: Settings, staged: Path, aside: Path) -> Iterator[Move]:
    """The vault's own folder stays, since it may be a mounted volume or known to a sync program."""
    vault = settings.vault.resolve()

    def stays(name: str) -> bool:
        holds_data = settings.data_dir.resolve().is_relative_to(vault / name)
        return is_secret(name) or is_kalas_own(vault / name, settings) or holds_data

    for source, target in ((vault, aside), (staged, vault)):
        names = sorted(os.listdir(source)) if source.is_dir() else []
        yield from ((source / name, target / name) for name in names if not stays(name))
