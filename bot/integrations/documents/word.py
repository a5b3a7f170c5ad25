"""The text of a DOCX file."""

import io
import re
from typing import TYPE_CHECKING

from bot.integrations.documents.limits import Unreadable, check_archive, within_limit
from bot.locale import msg

if TYPE_CHECKING:
    from docx2python.depth_collector import Par
    from docx2python.docx_reader import File

_PARTS = ("officeDocument", "header", "footer", "footnotes", "endnotes", "comments")
_SKIPPED = ("{*}Fallback", "{*}del", "{*}moveFrom", "{*}tabs", "{*}pPrChange", "{*}blip", "{*}imagedata", "{*}docPr")
"""A second copy of a text box, text that was deleted or moved, tab stops, former styles, and pictures."""


def word_text(content: bytes) -> str:
    from docx2python import docx2python

    try:
        check_archive(content)
        with docx2python(io.BytesIO(content), duplicate_merged_cells=False) as document:
            texts = [_part_text(part) for kind in _PARTS for part in document.docx_reader.files_of_type(kind)]
    except (Unreadable, MemoryError):
        raise
    except Exception:  # a broken file can make the parser raise almost anything
        texts = []
    if not texts:
        raise Unreadable(msg("is damaged, or is not really a DOCX file. Save it again from Word."))
    text = "\n\n".join(dict.fromkeys(filter(None, texts)))
    if not text:
        raise Unreadable(msg("has no text, at most images. Send those as photos."))
    within_limit(len(text))
    return text


def _part_text(part: "File") -> str:
    for element in list(part.root_element.iter(*_SKIPPED)):
        element.getparent().remove(element)
    text = re.sub(r"\n{3,}", "\n\n", "".join(map(_block, part.content))).strip()
    return f"[{part.Type.capitalize()}]\n{text}" if text and part.Type != "officeDocument" else text


def _block(rows: list[list[list["Par"]]]) -> str:
    """docx2python gives everything as tables. A real one becomes rows of cells between bars, and the rest lines."""
    paragraphs = [paragraph for row in rows for cell in row for paragraph in cell]
    if not any(paragraph.lineage[1] == "tbl" for paragraph in paragraphs):
        return "".join(f"{_line(paragraph)}\n" for paragraph in paragraphs)
    return "".join(f"{''.join(map(_cell, row))}|\n" for row in rows) + "\n"


def _cell(paragraphs: list["Par"]) -> str:
    if not any(paragraph.lineage[1] for paragraph in paragraphs):  # merged into its neighbour
        return "| "
    text = " ".join(" ".join(map(_line, paragraphs)).split()).replace("|", "\\|")
    return f"| {text} "


def _line(paragraph: "Par") -> str:
    text = "".join(paragraph.run_strings)
    if heading := re.fullmatch(r"(?:Heading|Judul)([1-6])", paragraph.style):
        return f"{'#' * int(heading[1])} {text}"
    if paragraph.list_position[0]:
        return re.sub(r"^(\t*)--\t", r"\1- ", text)
    return f"- {text}" if paragraph.style.startswith(("ListBullet", "ListNumber")) else text
