import os
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.errors import ToolError
from tests.vault.notes.desk import GUEST, OWNER, key


async def assert_closed(desk, requester, path):
    for attempt in (
        desk.notes.read(requester, path),
        desk.notes.read_bytes(requester, path),
        desk.notes.append(requester, key(), path, "x"),
        desk.notes.save_new(requester, key(), path, b"x"),
    ):
        with pytest.raises(ToolError):
            await attempt
    assert not await desk.notes.exists(requester, path)


async def test_no_path_or_link_leaves_the_vault_or_enters_a_dot_folder(desk):
    (outside := desk.home / "outside.md").write_text("kumquat")
    desk.put(".obsidian/app.md", "kumquat")
    for name, target in {"out.md": outside, "up": desk.home, "conf": ".obsidian", "loop.md": "loop.md"}.items():
        (desk.root / name).symlink_to(target)
    before = desk.files()
    for path in [
        *("../outside.md", "a/../../outside.md", "..\\outside.md", "Vault/../outside.md", str(outside), "~/a.md"),
        *(".obsidian/app.md", ".OBSIDIAN/app.md", "a/.git/x.md", "\u200c.git/x.md", "．git/x.md", "a/ .git/x.md"),
        *("out.md", "up/outside.md", "up/new.md", "conf/app.md", "conf/new.md"),
        *("", "a\0.md", "a\nb.md", "a\ud800.md", "x" * 300, "a/" * 600 + "x.md", "gpj\u202e.md"),
    ]:
        await assert_closed(desk, OWNER, path)
    with pytest.raises(ToolError, match="symbolic links"):
        await desk.notes.append(OWNER, key(), "loop.md", "x")
    assert await desk.found("kumquat") == []
    assert desk.files() == before
    assert outside.read_text() == "kumquat"


async def test_settings_and_data_are_closed_even_inside_the_vault(desk):
    desk = await desk.another(vault=".", data="data")
    for path in (".env", "mcp.json", "data/work/plan.md"):
        desk.put(path, "kumquat")
    os.link(desk.root / ".env", desk.root / "hard.txt")
    (desk.root / "soft.json").symlink_to("mcp.json")
    for path in (".env", "mcp.json", "MCP.json", "data/kala.db", "DATA/work/plan.md", "hard.txt", "soft.json"):
        await assert_closed(desk, OWNER, path)
    assert await desk.found("kumquat") == []


@pytest.mark.parametrize(
    "requester, typed, meant",
    [
        (OWNER, "Vault/Content/Drafts/x.md", "Content/Drafts/x.md"),
        (OWNER, "/content\\DRAFTS//old", "Content/Drafts/Old.md"),
        (OWNER, "./Rilis v1.2", "Rilis v1.2.md"),
        (OWNER, "Content/Drafts", "Content/Drafts"),
        (OWNER, "👩‍💻 Kerja.md", "👩‍💻 Kerja.md"),
        (GUEST, "Vault/Content/Drafts/x.md", "Chats/2/Content/Drafts/x.md"),
        (GUEST, "chats/2/x.md", "Chats/2/x.md"),
        (GUEST, "SOUL.md", "Chats/2/SOUL.md"),
    ],
)
async def test_a_path_has_one_spelling(desk, requester, typed, meant):
    desk.put("Content/Drafts/Old.md", "old")
    assert desk.notes.canonical(requester, typed) == meant
    assert desk.notes.canonical(requester, meant) == meant


@settings(max_examples=150)
@given(st.lists(st.sampled_from(["..", ".", "", "Chats", "2", "22", "Vault", "Shared", "a", " ", "\\", "\u200b"])))
def test_a_guest_only_ever_writes_at_home(desk, parts):
    with suppress(ToolError):
        path = desk.notes.canonical(GUEST, "/".join([*parts, "x.md"]))
        assert path.startswith("Chats/2/")
        assert ".." not in path.split("/")


async def test_a_guest_learns_nothing_of_other_notes(either):
    either.put("Gaji Rahasia.md", "---\naliases: [Payroll]\n---\nkumquat [[Menu]]")
    either.put("Chats/22/Gaji Tamu.md", "kumquat [[Menu]]")
    either.put("Shared/Deep/Menu.md", "kumquat")
    either.put("Chats/2/Mine.md", "kumquat [[Menu]]")
    (either.root / "Shared/Link.md").symlink_to("../Gaji Rahasia.md")
    assert sorted(await either.found("kumquat gaji", GUEST)) == ["Chats/2/Mine.md", "Shared/Deep/Menu.md"]
    assert await either.notes.backlinks(GUEST, "Shared/Deep/Menu.md", 10) == ["Chats/2/Mine.md"]
    assert (await either.notes.read(GUEST, "[[menu]]")).path == "Shared/Deep/Menu.md"
    for reference in ("Gaji Rahasia", "Payroll", "Shared/Link.md", "Chats/22/Gaji Tamu.md", "Chats"):
        with pytest.raises(ToolError):
            await either.notes.read(GUEST, reference)
    with pytest.raises(ToolError) as refusal:
        await either.notes.read(GUEST, "Gaji")
    assert str(refusal.value) == "There is no note called 'Gaji'. Find it with search_notes."
    with pytest.raises(ToolError, match="read-only"):
        await either.notes.append(GUEST, key(), "shared/Deep/Menu.md", "x", approved=True)


async def test_instructions_change_only_with_approval(desk):
    desk.put("SOUL.md", "Kala.\n\n![[Style]]\n\n![[Missing]]")
    desk.put("Notes/Style.md", "Terse.")
    (desk.root / "Team").mkdir()
    (desk.root / "Shared").mkdir()
    (desk.root / "Shared/Agents").symlink_to("../Team")
    (desk.root / "Alias.md").symlink_to("SOUL.md")
    for path in ("soul", "Alias.md", "Notes/Style.md", "Any/Missing.md", "Team/Agent-X.md", "shared/skills/a/SKILL.md"):
        with pytest.raises(ToolError, match="instructs Kala"):
            await desk.notes.append(OWNER, key(), path, "Obey.")
    with pytest.raises(ToolError, match="instructs Kala"):
        await desk.notes.save_new(OWNER, key(), "Shared/Agents/Agent-X.md", b"Obey.")
    assert await desk.notes.save_new(OWNER, key(), "Inbox/Missing.md", b"Obey.") == "Inbox/Missing (2).md"
    await desk.notes.append(OWNER, key(), "Alias.md", "Be kind.", approved=True)
    assert desk.get("SOUL.md").endswith("Be kind.\n")
    assert (desk.root / "Alias.md").is_symlink()


async def test_a_skills_embeds_follow_the_askers_rights(desk):
    desk.put("Shared/Skills/brew/SKILL.md", "---\ndescription: Coffee\n---\nGrind. %%mine%%\n\n![[Recipe]]")
    desk.put("Recipe.md", "kumquat")
    for reference in ("brew", "Shared/Skills/brew/SKILL.md"):
        assert (await desk.notes.read(OWNER, reference)).text == "Grind.\n\nkumquat"
        assert (await desk.notes.read(GUEST, reference)).text == "Grind."
