"""How much more may be saved: a floor of free space for everyone, and a quota for each guest's chat.

The sandbox's watchdog imports this at every command, so it uses only the standard library.
"""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

FLOOR_BYTES = 256 * 2**20
FLOOR_SHARE = 0.05
"""Of a small disk, where that is less."""
BLOCK_BYTES = 4096
"""What even an empty file or folder counts as."""


@dataclass(frozen=True, slots=True)
class Quota:
    limit: int
    folders: tuple[Path, ...]

    def room(self) -> int:
        return self.limit - size_of(self.folders)


def room_on_disk(folder: Path, *, guest: bool) -> int:
    """Bytes above the floor, which keeps the database working. A guest's is twice as high, leaving the owner some."""
    disk = shutil.disk_usage(folder)
    return disk.free - min(FLOOR_BYTES, int(disk.total * FLOOR_SHARE)) * (2 if guest else 1)


def size_of(folders: Iterable[Path]) -> int:
    """Symlinks are not followed."""
    waiting, size = list(map(str, folders)), 0
    while waiting:
        with suppress(OSError), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                with suppress(OSError):  # it has just been deleted
                    size += max(BLOCK_BYTES, entry.stat(follow_symlinks=False).st_size)
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
    return size
