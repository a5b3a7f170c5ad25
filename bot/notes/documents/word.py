"""The text of a DOCX file.

Its XML is streamed, so that memory stays small. python-docx would load every image, and would leave out tracked
insertions, text boxes, form fields and footnotes.
"""

import io
import re
import zipfile
import zlib
from xml.parsers import expat

from bot.locale import msg
from bot.notes.documents.limits import ENCRYPTED, MAX_UNPACKED_BYTES, Unreadable, within_limit

MAX_PARTS = 50
MAX_NESTING = 200

_MAIN = re.compile(r"word/document\d*\.xml")
_ASIDE = re.compile(r"word/(header|footer|footnotes|endnotes|comments)\d*\.xml")
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SKIPPED = ("Fallback", "del", "moveFrom", "tabs", "pPrChange")
"""A second copy of a text box, text that was deleted or moved, tab stops, and former styles."""
_DAMAGED = msg("is damaged, or is not really a DOCX file. Save it again from Word.")


def word_text(content: bytes) -> str:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            main = [part for part in archive.infolist() if _MAIN.fullmatch(part.filename)][:1]
            asides = [part for part in archive.infolist() if _ASIDE.fullmatch(part.filename)][:MAX_PARTS]
            _check(main, asides)
            texts = [_part_text(archive, part) for part in main]
            for part in asides:
                if text := _part_text(archive, part):
                    texts.append(f"[{part.filename[5:-4].rstrip('0123456789').capitalize()}]\n{text}")
    except (zipfile.BadZipFile, zlib.error, expat.ExpatError, EOFError, ValueError, LookupError, OSError, RuntimeError):
        raise Unreadable(_DAMAGED) from None
    text = "\n\n".join(dict.fromkeys(filter(None, texts)))
    if not text:
        raise Unreadable(msg("has no text, at most images. Send those as photos."))
    within_limit(len(text))
    return text


def _check(main: list[zipfile.ZipInfo], asides: list[zipfile.ZipInfo]) -> None:
    parts = main + asides
    if not main or any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
        raise Unreadable(_DAMAGED)
    if any(part.flag_bits & 1 for part in parts):
        raise Unreadable(ENCRYPTED)
    if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:  # zipfile reads no more than the size declared
        raise Unreadable(
            msg("is too large: it unpacks to over {limit} MiB, as a zip bomb does.", limit=MAX_UNPACKED_BYTES // 2**20)
        )


def _part_text(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> str:
    reader, parser = _Reader(), expat.ParserCreate(namespace_separator=" ")
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = reader.text, _refuse_entities
    with archive.open(part) as file:
        while chunk := file.read(2**18):
            parser.Parse(chunk)
    parser.Parse(b"", True)
    return re.sub(r"\n{3,}", "\n\n", "".join(reader.pieces[0])).strip()


def _refuse_entities(*_: object) -> None:
    raise Unreadable(_DAMAGED)


class _Reader:
    """Writes paragraphs as lines, and a table's rows as cells between bars."""

    def __init__(self) -> None:
        self.pieces: list[list[str]] = [[]]
        """The text so far, then that of each cell that is open."""
        self._open: list[str] = []
        self._skipping = 0
        self._spans: list[int] = []

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self._open.append(tag := name.rpartition(" ")[2])
        if len(self._open) > MAX_NESTING:
            raise Unreadable(_DAMAGED)
        self._skipping += tag in _SKIPPED
        if self._skipping:
            return
        value = next((value for key, value in attributes.items() if key.endswith(" val")), "") if attributes else ""
        if tag == "tc":
            self.pieces.append([])
            self._spans.append(1)
        elif tag == "gridSpan" and self._spans and value.isdecimal():
            self._spans[-1] = min(int(value), 63)
        elif tag == "pStyle" and (heading := re.fullmatch(r"(?:Heading|Judul)([1-6])", value)):
            self.pieces[-1].append(f"{'#' * int(heading[1])} ")
        elif tag == "numPr" or (tag == "pStyle" and value.startswith(("ListBullet", "ListNumber"))):
            self.pieces[-1].extend([] if self.pieces[-1][-1:] == ["- "] else ["- "])
        elif tag in _CHARACTERS:
            self.pieces[-1].append(_CHARACTERS[tag])

    def end(self, _: str) -> None:
        tag = self._open.pop()
        if self._skipping:
            self._skipping -= tag in _SKIPPED
        elif tag == "tc":
            cell = " ".join("".join(self.pieces.pop()).split()).replace("|", "\\|")
            self.pieces[-1].append(f"| {cell} {'| ' * (self._spans.pop() - 1)}")
        elif tag in ("p", "tr", "tbl"):
            self.pieces[-1].append("|\n" if tag == "tr" else "\n")

    def text(self, text: str) -> None:
        if not self._skipping and self._open[-1] == "t":
            self.pieces[-1].append(text)
