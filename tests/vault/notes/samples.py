"""Real PDF and DOCX files, made on the spot."""

import io

import docx
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def pdf(*pages, password=None):
    writer = PdfWriter()
    font = _dictionary(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page, drawing = writer.add_blank_page(595, 842), DecodedStreamObject()
        drawing.set_data(f"BT /F1 12 Tf 72 720 Td ({text}) Tj ET".encode())
        page[NameObject("/Resources")] = _dictionary(Font=_dictionary(F1=font))
        page.replace_contents(drawing)
    if password is not None:
        writer.encrypt(password, "owner's", algorithm="AES-256")
    writer.write(saved := io.BytesIO())
    return saved.getvalue()


def word(fill):
    fill(document := docx.Document())
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def _dictionary(**entries):
    return DictionaryObject({NameObject(f"/{name}"): value for name, value in entries.items()})
