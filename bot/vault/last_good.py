"""The last good version of each note, kept on disk so that a note which is broken at start-up has one too."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

log = logging.getLogger(__name__)


class LastGood:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._kept: Mapping[str, bytes] | None = None

    def get(self, path: str) -> bytes | None:
        with suppress(OSError):
            return self._file(path).read_bytes()
        return None

    def keep(self, notes: Mapping[str, bytes]) -> None:
        """Save these notes, and delete the copies of all others."""
        if notes == self._kept:
            return
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for path, raw in notes.items():
                if raw != (self._kept.get(path) if self._kept else self.get(path)):
                    (draft := self._file(path).with_suffix(".new")).write_bytes(raw)
                    draft.replace(self._file(path))
            for gone in set(self._folder.glob("*.md")) - set(map(self._file, notes)):
                gone.unlink(missing_ok=True)
            self._kept = notes
        except OSError as error:
            log.warning("The notes' last good versions can't be saved, so they won't outlast a restart: %s", error)

    def _file(self, path: str) -> Path:
        return self._folder / f"{sha256(path.encode(errors='replace')).hexdigest()[:32]}.md"
