"""A note's bytes as text, whichever editor saved it, and back again."""

import codecs
import re
from dataclasses import dataclass

MAX_NOTE_BYTES = 1024 * 1024

_BOMS = (  # UTF-32 comes first because its little-endian mark starts with UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_MULTIBYTE = re.compile("[\x80-\ud7ff\ue000-\U0010ffff]")


@dataclass(frozen=True, slots=True)
class Text:
    text: str = ""
    """With `\\n` line ends and no byte order mark."""
    encoding: str = "utf-8"
    bom: bytes = b""
    newline: str = "\n"
    guessed: bool = False
    """The bytes did not say which encoding they are in, or broke its rules."""

    def encode(self, text: str) -> bytes:
        """New text, saved the way this was. What the old encoding can't hold is saved as UTF-8."""
        text = _unix(text).replace("\n", self.newline)
        try:
            return self.bom + text.encode(self.encoding)
        except UnicodeEncodeError:
            return text.encode("utf-8", "replace")


def decode(raw: bytes) -> Text:
    """Never fails: bytes that are not Unicode are taken for Windows-1252."""
    bom, declared = next(((bom, name) for bom, name in _BOMS if raw.startswith(bom)), (b"", ""))
    raw = raw[len(bom) :]
    encoding = declared or _unmarked_encoding(raw)
    try:
        text, guessed = raw.decode(encoding), not declared and encoding != "utf-8"
    except UnicodeDecodeError:
        text, encoding = _salvage(raw, encoding)
        encoding, guessed = declared or encoding, True
    return Text(_unix(text).lstrip("\ufeff"), encoding, bom, _newline(text), guessed)


def _unmarked_encoding(raw: bytes) -> str:
    """UTF-16 shows as a zero in every other byte."""
    sample = raw[:2048]
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if abs(even - odd) * 4 <= len(sample):
        return "utf-8"
    return "utf-16-be" if even > odd else "utf-16-le"


def _salvage(raw: bytes, encoding: str) -> tuple[str, str]:
    if encoding != "utf-8":
        return raw.decode(encoding, "replace"), encoding
    text = raw.decode("utf-8", "surrogateescape")
    if len(_MULTIBYTE.findall(text)) < len(_STRAY_BYTE.findall(text)) / 4:
        return raw.decode("cp1252", "replace"), "cp1252"
    # UTF-8 to which a Windows program has added a few bytes of its own.
    return _STRAY_BYTE.sub(lambda stray: bytes([ord(stray[0]) & 0xFF]).decode("cp1252", "replace"), text), encoding


def _unix(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _newline(text: str) -> str:
    both = text.count("\r\n")
    counts = {"\n": text.count("\n") - both, "\r\n": both, "\r": text.count("\r") - both}
    return max(counts, key=counts.__getitem__)
