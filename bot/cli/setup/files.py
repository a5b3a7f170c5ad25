"""Saving a file so that a crash leaves either the old one or the new."""

import os
import tempfile
from pathlib import Path

from bot.core.errors import KalaError


def save(path: Path, data: bytes, mode: int) -> None:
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
