"""One process to a folder."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bot.core.errors import KalaError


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
