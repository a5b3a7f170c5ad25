"""What the data folder holds, and the lock that keeps it to one process."""

import fcntl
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


@contextmanager
def exclusively(file: Path) -> Iterator[None]:
    """The system releases the lock however the process ends, so none is ever stale."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with file.open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise KalaError(
                f"Kala is already running on {file.parent}. Stop that process first, or use another folder."
            ) from None
        yield
