import pytest

from bot.config import layout
from bot.core.snapshot import Snapshot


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
