"""Small files outside the tools' reach: reading one within a limit, and saving one in a single step."""

import os
import tempfile
from pathlib import Path

from bot.core.errors import KalaError


def read_within(path: Path, limit: int, fix: str) -> bytes:
    """A larger file is refused without being read to its end. Raises OSError too."""
    with path.open("rb") as file:
        content = file.read(limit + 1)
    if len(content) > limit:
        raise KalaError(f"{path} is over {limit:,} bytes. {fix}")
    return content


def save(path: Path, data: bytes, mode: int) -> None:
    """A crash leaves either the old file or the new."""
    path = path.resolve()  # a link stays a link
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".kala-") as scratch:
            draft = Path(scratch, "draft")
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.chmod(mode)
            draft.replace(path)
    except OSError as error:
        raise KalaError(f"Can't write {path}: {error.strerror}. Mend that, then run this again.") from None
