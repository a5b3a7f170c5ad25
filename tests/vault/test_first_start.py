import shutil
from pathlib import Path

import pytest

from bot.core.errors import KalaError
from bot.vault.starter import ensure_vault, starter_vault, vault_to_read


def notes(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*.md")}


def test_a_new_vault_is_the_starter_with_its_folders(tmp_path):
    added = ensure_vault(tmp_path / "new")
    assert notes(tmp_path / "new") == notes(starter_vault())
    assert sorted(added) == sorted((tmp_path / "new").rglob("*.md"))
    assert all((tmp_path / "new" / name).is_dir() for name in ("Content/Drafts", "Journal", "Reports", "Inbox"))
    assert not list((tmp_path / "new").rglob(".*"))


def test_an_obsidian_vault_gains_only_what_it_lacks(tmp_path):
    own = {"user.md": b"mine", "Shared/Agents/Ideas.md": b"Agents that I might write."}
    (tmp_path / "Shared/Agents").mkdir(parents=True)
    for name, content in own.items():
        (tmp_path / name).write_bytes(content)
    ensure_vault(tmp_path)
    assert notes(tmp_path) == {name: text for name, text in notes(starter_vault()).items() if name != "USER.md"} | own


@pytest.mark.parametrize("deleted", ["Shared/Agents/Agent-Narada.md", "Shared", "SOUL.md"])
def test_what_the_owner_deleted_stays_deleted(tmp_path, deleted):
    ensure_vault(tmp_path)
    shutil.rmtree(tmp_path / deleted) if (tmp_path / deleted).is_dir() else (tmp_path / deleted).unlink()
    assert ensure_vault(tmp_path) == []
    assert not (tmp_path / deleted).exists()


@pytest.mark.parametrize("renames", [0, 1, 5])
def test_an_interrupted_copy_is_finished_next_time(tmp_path, monkeypatch, renames):
    rename, left = Path.rename, iter(range(renames))

    def dying(source, target):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return rename(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", dying)
        ensure_vault(tmp_path)
    ensure_vault(tmp_path)
    assert notes(tmp_path) == notes(starter_vault())


def test_commands_read_the_starter_until_there_is_a_vault(home, capsys):
    (home / ".env").write_text("KALA_VAULT=~/notes")
    assert vault_to_read() == starter_vault()
    assert "starter vault" in capsys.readouterr().err
    (home / "notes").mkdir()
    assert vault_to_read() == home / "notes"


@pytest.mark.parametrize(("vault", "cause"), [("unmounted/notes", "there is no folder"), (".env", "not a folder")])
def test_a_vault_that_cannot_be_made_is_an_error(home, vault, cause):
    (home / ".env").write_text(f"KALA_VAULT={vault}")
    for use in (vault_to_read, lambda: ensure_vault(home / vault)):
        with pytest.raises(KalaError, match=cause):
            use()
