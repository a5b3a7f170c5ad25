"""Bytes as text, whichever program saved them, and back again. All of Kala decodes files and pages here."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass

MAX_NOTE_BYTES = 1024 * 1024
MIN_CONFIDENCE = 0.02
"""Lone accents in plain text fit many code pages equally badly. Below this they are taken for Windows-1252."""

_BOMS = {  # UTF-32 comes first because its little-endian mark starts with UTF-16's
    "\ufeff".encode(name): name for name in ("utf-32-le", "utf-32-be", "utf-8", "utf-16-le", "utf-16-be")
}
_STRAY_IN_A_RUN = re.compile("[^\0-\x7f]\ufffd|\ufffd[^\0-\x7f]")


@dataclass(frozen=True, slots=True)
class Decoded:
    text: str = ""
    """With `\\n` line ends and no byte order mark."""
    encoding: str = "utf-8"
    bom: bytes = b""
    newline: str = "\n"
    guessed: bool = False
    """The bytes did not say which encoding they are in, or broke its rules."""

    def encode(self, text: str) -> bytes:
        """New text, saved the way this was. If it would not read back the same, all of it is saved as UTF-8."""
        saved = _unix(text).replace("\n", self.newline)
        with suppress(UnicodeEncodeError):
            raw = self.bom + saved.encode(self.encoding)
            if not self.guessed or decode(raw).text == _unix(text):
                return raw
        return saved.encode("utf-8", "replace")


def decode(raw: bytes, declared: str = "") -> Decoded:
    """Never fails. `declared` is the codec that the sender named, as a web server does."""
    bom = next((bom for bom in _BOMS if raw.startswith(bom)), b"")
    encoding = _BOMS.get(bom) or declared or _detect(raw)
    text = raw[len(bom) :].decode(encoding, "windows-1252" if encoding == "utf-8" else "replace")
    guessed = bom + text.encode(encoding if bom else "utf-8", "replace") != raw
    return Decoded(_unix(text).lstrip("\ufeff"), encoding, bom, _newline(text), guessed)


def _detect(raw: bytes) -> str:
    if _is_utf8(raw):  # chardet's models take 35 MiB, so they are loaded only for other text
        return "utf-8"
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(raw, encoding_era=era, max_bytes=MAX_NOTE_BYTES, prefer_superset=True, compat_names=False)
    lone_accents = found["confidence"] < MIN_CONFIDENCE and not re.search(rb"[\x80-\xff]{3}", raw)
    return "cp1252" if lone_accents else found["encoding"] or "cp1252"


def _is_utf8(raw: bytes) -> bool:
    """Also with a few lone bytes that a Windows program added, for which chardet would misread the whole file."""
    if b"\0" in raw[:16]:  # UTF-16 with no mark can be valid UTF-8 too
        return False
    text = raw.decode("utf-8", "replace")
    stray = text.count("\ufffd") - raw.count("\ufffd".encode())
    return not stray or (stray <= len(raw) - len(text) and not _STRAY_IN_A_RUN.search(text))


def _stray_as_windows(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("windows-1252", _stray_as_windows)


def _unix(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _newline(text: str) -> str:
    both = text.count("\r\n")
    counts = {"\n": text.count("\n") - both, "\r\n": both, "\r": text.count("\r") - both}
    return max(counts, key=counts.__getitem__)
