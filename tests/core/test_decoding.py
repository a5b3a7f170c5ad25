import codecs

import pytest

from bot.config import layout
from bot.core.decoding import decode
from bot.core.snapshot import Snapshot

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


@pytest.mark.parametrize(
    "path",
    [
        ".obsidian/app.json",
        "Shared/.trash/Agent-A.md",
        "Shared/._Agent-A.md",
        "Agent-A (Conflicted copy laptop 202606141030).md",
        "Agent-A (laptop's conflicted copy 2026-06-14).md",
        "Agent-A.sync-conflict-20260614-103000-ABCDEFG.md",
        "Agent-A_conflict-20260614-103000.md",
        "Agent-A_REMOTE_4821.md",
        "~syncthing~Agent-A.md.tmp",
        "~$ent-A.md",
        "Agent-A.md~",
        "#Agent-A.md#",
        "__MACOSX/Agent-A.md",
    ],
)
def test_debris(path):
    assert layout.is_debris(path)


@pytest.mark.parametrize("path", ["Agent-Conflict.md", "Conflict resolution.md", "v1.2/Notes.md", "Bab 2.md", "#1.md"])
def test_not_debris(path):
    assert not layout.is_debris(path)


def test_known_paths_are_found_in_any_letter_case(vault):
    vault.write("soul.md", "Aku Kala.")
    vault.write("shared/AGENTS/Agent-Semar.md", "# Agent: Semar")
    assert layout.locate(vault.root, "Shared/Agents/New.md") == "shared/AGENTS/New.md"
    assert (vault.read().soul.trusted, vault.read().personas[0].name) == ("Aku Kala.", "Semar")


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("soul.MD", True),
        ("./Journal/../SOUL.md", True),
        ("SHARED/agents/Toko/x.md", True),
        ("Shared\\Skills\\a\\SKILL.md", True),
        ("Shared/Prompts/judge.md", True),
        ("shared/routing examples.md", True),
        ("Anywhere/Brand.md", True),
        ("Anywhere/Rebrand.md", False),
        ("Chats/7/Brand.md", False),
        ("Shared/Agents Notes.md", False),
        ("Journal/SOUL.md", False),
    ],
)
def test_instructs(path, expected):
    assert layout.instructs(path, Snapshot(embedded=frozenset({"brand.md"}))) is expected
