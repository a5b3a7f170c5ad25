"""What the data folder holds, and the lock that keeps it to one process."""

import errno
import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bot.core.errors import KalaError

DATABASE = "kala.db"
CHECKPOINTS, LOCK = "runs.db", "kala.lock"
CHAT_CHECKPOINTS, CHAT_LOCK = "chat-runs.db", "chat.lock"
"""The terminal chat's own, so that it can run beside the bot."""
WORK = "work"
LAST_GOOD = "last-good"


def make(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            raise PermissionError(errno.EACCES, "Permission denied")
    except OSError as error:
        fix = "Set KALA_DATA_DIR to a folder that Kala may write to."
        raise KalaError(f"Can't use {folder} as the data folder: {error.strerror}. {fix}") from None
    return folder


@contextmanager
def exclusively(file: Path) -> Iterator[None]:
    """The system releases the lock however the process ends, so none is ever stale."""
    with (make(file.parent) / file.name).open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise KalaError(
                f"Kala is already running on {file.parent}. Stop that process first, or use another folder."
            ) from None
        yield
