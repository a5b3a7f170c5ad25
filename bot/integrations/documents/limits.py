"""How much of a document Kala takes on."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from bot.core.errors import KalaError
from bot.locale import msg

MAX_DOCUMENT_BYTES = 50 * 2**20
MAX_UNPACKED_BYTES = 64 * 2**20
MAX_TEXT_CHARS = 20 * 2**20
MAX_PAGES = 2000

ENCRYPTED = msg("is encrypted with a password. Save a copy without one.")
_ODF_MANIFEST = "META-INF/manifest.xml"


class Unreadable(KalaError):
    """The cause and the fix, worded to follow the file's name."""


class UnknownKind(Unreadable):
    """Nothing is wrong with the file, but Kala has no reader for its kind."""


def damaged(kind: str) -> Unreadable:
    return Unreadable(msg("is damaged, or is not really a {kind} file. Save or export it again.", kind=kind))


@contextmanager
def explaining_damage(kind: str) -> Iterator[None]:
    try:
        yield
    except (Unreadable, MemoryError):
        raise
    except Exception:  # a broken file can make the parser raise almost anything
        raise damaged(kind) from None


def check_archive(content: bytes) -> None:
    """Refuse an office file whose XML is encrypted or too large."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:  # zipfile reads no more than the size declared
            limit = MAX_UNPACKED_BYTES // 2**20
            raise Unreadable(msg("is too large: it unpacks to over {limit} MiB, as a zip bomb does.", limit=limit))
        if any(part.flag_bits & 1 for part in parts) or (
            _ODF_MANIFEST in archive.namelist() and b"encryption-data" in archive.read(_ODF_MANIFEST)
        ):
            raise Unreadable(ENCRYPTED)


def within_limit(characters: int) -> None:
    if characters > MAX_TEXT_CHARS:
        raise Unreadable(
            msg("is too large: it holds over {limit:,} characters of text. Split it.", limit=MAX_TEXT_CHARS)
        )
