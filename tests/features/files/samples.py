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


def endless_pdf():
    """One page of a few KB that takes many minutes to read: it draws a form full of text 4,000 times."""
    writer = PdfWriter(io.BytesIO(pdf("a")))
    page, form, drawing = writer.pages[0], DecodedStreamObject(), DecodedStreamObject()
    form.set_data(b"BT /F1 10 Tf " + b"[(kopi) -250 (susu) -250 (gula)] TJ 0 -14 Td " * 1000 + b"ET")
    form = form.flate_encode()
    form[NameObject("/Subtype")] = NameObject("/Form")
    form[NameObject("/Resources")] = DictionaryObject(page["/Resources"])
    page["/Resources"][NameObject("/XObject")] = DictionaryObject({NameObject("/X"): writer._add_object(form)})
    drawing.set_data(b"/X Do " * 4000)
    page.replace_contents(drawing.flate_encode())
    writer.write(out := io.BytesIO())
    return out.getvalue()
