"""Real files, made on the spot."""

import io

import docx
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def pdf(*pages):
    def named(**entries):
        return DictionaryObject({NameObject(f"/{name}"): value for name, value in entries.items()})

    font = named(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    writer = PdfWriter()
    for text in pages:
        page, stream = writer.add_blank_page(595, 842), DecodedStreamObject()
        stream.set_data(f"BT /F1 12 Tf 50 800 Td ({text}) Tj ET".encode())
        page[NameObject("/Resources")] = named(Font=named(F1=font))
        page.replace_contents(stream)
    writer.write(out := io.BytesIO())
    return out.getvalue()


def word(text):
    document = docx.Document()
    document.add_paragraph(text)
    document.save(out := io.BytesIO())
    return out.getvalue()


def picture(kind, colour="red", size=(40, 30)):
    Image.new("RGB", size, colour).save(out := io.BytesIO(), kind)
    return out.getvalue()
