"""One small sales workbook, as each kind of file."""

import io
from datetime import date

import odfdo
import openpyxl
import xlwt

TITLE, HEADER = "Penjualan Kopi Senja 2026", ("Tanggal", "Menu", "Omzet")
SALES = [(date(2026, 1, 31), "Kopi susu", 1250000), (date(2026, 2, 1), "Teh | tarik", 980500)]
FORMATS = ("dd/mm/yyyy", "General", '"Rp"#,##0')


def _saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def xlsx():
    book = openpyxl.Workbook()
    book.active.title = "Kas"
    for row in ([TITLE], [], HEADER, *SALES):
        book.active.append(row)
    book.active.merge_cells("A1:C1")
    for row in book.active.iter_rows(min_row=4):
        for cell, number_format in zip(row, FORMATS, strict=True):
            cell.number_format = number_format
    book.create_sheet("Stok").append(["Gula", None, 12])
    return _saved(book)


def xls():
    book = xlwt.Workbook()
    sheet, stock = book.add_sheet("Kas"), book.add_sheet("Stok")
    sheet.write_merge(0, 0, 0, 2, TITLE)
    for number, row in enumerate([HEADER, *SALES], 2):
        for column, value in enumerate(row):
            sheet.write(number, column, value, xlwt.easyxf(num_format_str=FORMATS[column]))
    stock.write(0, 0, "Gula")
    stock.write(0, 2, 12)
    return _saved(book)


def ods():
    """Blanks are repeated to the sheet's edges, as LibreOffice writes them."""
    book = odfdo.Document("spreadsheet")
    book.body.clear()
    sales = [[(day, f"{day:%d/%m/%Y}"), (menu, menu), (amount, f"Rp{amount:,}")] for day, menu, amount in SALES]
    sheets = {
        "Kas": [[(TITLE, TITLE)], [], [(name, name) for name in HEADER], *sales],
        "Stok": [[("Gula", "Gula"), (None, None), (12, "12")]],
    }
    for name, rows in sheets.items():
        table = odfdo.Table(name)
        for cells in rows:
            row = odfdo.Row()
            row.extend_cells([*(odfdo.Cell(value, text=text) for value, text in cells), odfdo.Cell(repeated=16_000)])
            table.append_row(row)
        table.append_row(odfdo.Row(repeated=1_048_000))
        book.body.append(table)
    return _saved(book)
