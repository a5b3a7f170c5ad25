"""How much of a document Kala takes on."""

from bot.core.errors import KalaError
from bot.locale import msg

MAX_DOCUMENT_BYTES = 50 * 2**20
MAX_UNPACKED_BYTES = 64 * 2**20
MAX_TEXT_CHARS = 20 * 2**20
MAX_PAGES = 2000

ENCRYPTED = msg("is encrypted with a password. Save a copy without one.")


class Unreadable(KalaError):
    """The cause and the fix, worded to follow the file's name."""


def within_limit(characters: int) -> None:
    if characters > MAX_TEXT_CHARS:
        raise Unreadable(
            msg("is too large: it holds over {limit:,} characters of text. Split it.", limit=MAX_TEXT_CHARS)
        )
