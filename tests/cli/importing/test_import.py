import pytest

from bot.cli.importing.merge import appended, merged_soul
from bot.vault.snapshot.loader import read_snapshot
from bot.vault.starter import ensure_vault, starter_vault

UNLABELLED = "zq81hd02mfk3"
PASTED = "sk-or-" + "v1-0123456789abcdef0123456789"
SKILL = "---\nname: invoice\ndescription: Write an invoice\n---\nNumber it.\n"
HOMES = {
    "hermes": {
        ".hermes/SOUL.md": "# Soul\nDry humour.\n",
        ".hermes/memories/USER.md": "Lives in Bandung\n§\nLikes tea,\nnot coffee\n",
        ".hermes/memories/MEMORY.md": f"Rent is § 4 of the lease\n§\nRouter takes {PASTED}\n§\nWeather: {UNLABELLED}",
        ".hermes/.env": f"WEATHER_API_KEY={UNLABELLED}\n",
        ".hermes/skills/office/invoice/SKILL.md": SKILL,
        ".hermes/skills/office/invoice/references/terms.md": "Net 30\n",
        ".hermes/skills/office/invoice/credentials.json": '{"a": "leaked"}',
        ".hermes/skills/office/invoice/.env": "A=leaked",
    },
    "openclaw": {
        ".openclaw/workspace/SOUL.md": "---\nsummary: soul\n---\nDry humour.\n```\nnever closed",
        ".openclaw/workspace/IDENTITY.md": "- **Name:** Capit\n",
        ".openclaw/workspace/USER.md": "Lives in Bandung\r\n",
        ".openclaw/workspace/MEMORY.md": f"- Rent is § 4 of the lease\n- {PASTED}\n- Weather: {UNLABELLED}\n",
        ".openclaw/workspace/memory/2026-03-01.md": "Met the roaster.\n",
        ".openclaw/workspace/skills/invoice/SKILL.md": SKILL,
        ".openclaw/openclaw.json": f'{{"weather": {{"apiKey": "{UNLABELLED}"}}}}',
    },
    "nanobot": {
        ".nanobot/workspace/SOUL.md": "Dry humour.\n",
        ".nanobot/workspace/USER.md": "Lives in Bandung\n",
        ".nanobot/workspace/memory/MEMORY.md": f"Rent is § 4 of the lease\n\n{PASTED} and {UNLABELLED}\n",
        ".nanobot/workspace/skills/invoice/SKILL.md": SKILL,
        ".nanobot/config.json": f'{{"providers": {{"weather": {{"api_key": "{UNLABELLED}"}}}}}}',
    },
}
ALSO = {
    "hermes": {"USER.md": "- Likes tea,\n  not coffee\n", "Shared/Skills/invoice/references/terms.md": "Net 30"},
    "openclaw": {"SOUL.md": "Capit", "Journal/2026-03-01.md": "Met the roaster."},
    "nanobot": {},
}


def install(bot, assistant):
    for path, text in HOMES[assistant].items():
        (bot.home / path).parent.mkdir(parents=True, exist_ok=True)
        (bot.home / path).write_bytes(text.encode())


def files(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


@pytest.mark.parametrize("assistant", HOMES)
def test_notes_arrive_once_and_secrets_do_not(bot, assistant):
    install(bot, assistant)
    done = bot.cli("import", assistant, "--yes")
    assert done.returncode == 0, done.stderr
    expected = {"SOUL.md": "Dry humour.", "USER.md": "Lives in Bandung", "MEMORY.md": "Rent is § 4 of the lease"}
    assert all(text in bot.read(path) for path, text in (*expected.items(), *ALSO[assistant].items()))
    snapshot, starter = read_snapshot(bot.vault), read_snapshot(starter_vault())
    assert (snapshot.problems, snapshot.personas, len(snapshot.rules)) == ((), starter.personas, 3)
    assert "Dry humour." in snapshot.soul.trusted
    assert "invoice" in [skill.name for skill in snapshot.skills]
    first = files(bot.vault)
    everything = b"".join(first.values()).decode() + done.stdout
    assert not any(secret in everything for secret in (PASTED, UNLABELLED, "leaked"))
    assert "2 secret(s) left out" in done.stdout

    assert "Nothing new" in bot.cli("import", assistant, "--yes").stdout
    assert files(bot.vault) == first


def test_nothing_is_written_without_consent(bot):
    install(bot, "openclaw")
    for arguments, answer, code in ((["--dry-run", "--yes"], "", 0), ([], "", 2), ([], "n\n", 2)):
        done = bot.cli("import", "openclaw", ".openclaw", *arguments, stdin=answer)
        assert (done.returncode, "+ Lives in Bandung" in done.stdout, bot.vault.exists()) == (code, True, False)


def test_the_owners_text_and_encoding_stay(bot):
    install(bot, "nanobot")
    ensure_vault(bot.vault)
    bot.write("SOUL.md", "My own soul.")
    bot.write("Shared/Skills/invoice/SKILL.md", "mine")
    (bot.vault / "USER.md").write_bytes("Café owner\r\n".encode("utf-16"))
    done = bot.cli("import", "nanobot", stdin="y\n")
    assert bot.read("SOUL.md").startswith("My own soul.\n\n## From nanobot\n\nDry humour.\n\n## Your Team\n")
    assert "| Srikandi | Content" in bot.read("SOUL.md")
    assert (bot.vault / "USER.md").read_bytes() == "Café owner\r\n\r\nLives in Bandung\r\n".encode("utf-16")
    assert bot.read("Shared/Skills/invoice/SKILL.md") == "mine"
    assert "Skipped skills/invoice" in done.stdout


def test_a_folder_without_notes_is_named(bot):
    done = bot.cli("import", "hermes", "--yes")
    assert (done.returncode, ".hermes holds no Hermes notes" in done.stderr) == (2, True)


def test_a_later_import_adds_only_what_is_new():
    once = appended("# Memory\n", "# Memory\n- one\n- two\n")
    assert appended(once, "# Memory\n- one\n- three\n- two\n") == "# Memory\n\n- one\n- two\n\n- three\n"


def test_a_soul_that_brings_its_own_team_table_gets_no_second_one():
    incoming = "Kind.\n\n## Your Team\n| Agent | Domain |\n|---|---|\n| Narada | Agenda |\n"
    assert merged_soul("Mine.\n", incoming, "Hermes", {"Narada": "Schedule"}).count("## Your Team") == 1
