import codecs

import pytest

from bot.core.decoding import decode

TEXT = "# Café “kopi”\nbaris dua\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("bom", "encoding", "guessed"),
    [
        (b"", "utf-8", False),
        (codecs.BOM_UTF8, "utf-8", False),
        (codecs.BOM_UTF16_LE, "utf-16-le", False),
        (codecs.BOM_UTF16_BE, "utf-16-be", False),
        (codecs.BOM_UTF32_LE, "utf-32-le", False),
        (b"", "utf-16-le", True),
        (b"", "utf-16-be", True),
        (b"", "cp1252", True),
    ],
)
def test_text_is_read_and_saved_the_same_way(bom, encoding, guessed, newline):
    raw = bom + TEXT.replace("\n", newline).encode(encoding)
    text = decode(raw)
    assert (text.text, text.guessed) == (TEXT, guessed)
    assert text.encode(text.text) == raw


ROWS = "".join(f"{number},SKU-{number}\n" for number in range(200))


@pytest.mark.parametrize("rows", ["", ROWS], ids=["alone", "above plain rows"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("товар,количество\n", "cp1251"),
        ("名称,数量\n苹果,3\n", "gbk"),
        ("商品,數量\n蘋果,3\n", "big5"),
        ("商品名,数量,単価\nお茶とコーヒー,3,100\n", "cp932"),
        ("Señor Müller,São Paulo\n", "cp1252"),
        ("Suhu °C,Jum’at,½ porsi\n", "cp1252"),
    ],
)
def test_a_code_page_is_recognised(text, encoding, rows):
    assert decode((text + rows).encode(encoding)).text == text + rows


def test_utf8_that_is_cut_within_a_letter_is_still_utf8():
    assert decode("Kita ke café — jam 5 ☕😀".encode()[:-1]).text.startswith("Kita ke café — jam 5 ☕")


def test_what_the_old_encoding_cannot_hold_is_saved_as_utf8():
    assert decode(decode(TEXT.encode("cp1252")).encode("café ☕")).text == "café ☕"


def test_windows_bytes_added_to_utf8_spoil_neither():
    assert decode("café ☕\n".encode() + "“crème”".encode("cp1252")).text == "café ☕\n“crème”"
