"""Damage of the kind that a failing disk does."""

import sqlite3
from contextlib import closing

from tests.harness import PATIENCE

PAGE_BYTES = 4096


def ruin(file, table):
    """Overwrite the first page of a table, so that a process that has the file open meets that too."""
    with closing(sqlite3.connect(file, PATIENCE, isolation_level=None)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (table,)).fetchone()
        while db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            pass
        with file.open("r+b") as raw:
            raw.seek((page - 1) * PAGE_BYTES)
            raw.write(b"\xa5" * PAGE_BYTES)
        db.execute("PRAGMA user_version = 1")  # a write makes other connections drop their cached pages
