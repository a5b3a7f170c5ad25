import shutil
from types import SimpleNamespace

import pytest

from bot.config.disk import BLOCK_BYTES, size_of
from bot.config.settings import Settings
from bot.core.chat import ConversationId, Requester
from bot.core.errors import ToolError
from bot.integrations.quota import check_room

OWNER = Requester(ConversationId(1), 1, owner=True, trusted=True)
GUEST = Requester(ConversationId(2), 2)
MIB = 2**20


@pytest.mark.parametrize(
    ("total", "requester", "floor"), [(20_000, OWNER, 256), (20_000, GUEST, 512), (120, OWNER, 6), (120, GUEST, 12)]
)
def test_nothing_is_saved_below_the_floor_but_a_note_may_shrink(tmp_path, monkeypatch, total, requester, floor):
    disk = SimpleNamespace(total=total * MIB, free=(floor + 1) * MIB)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: disk)
    settings = Settings(vault=tmp_path, data_dir=tmp_path)
    check_room(settings, requester, tmp_path, MIB)
    with pytest.raises(ToolError, match="disk is nearly full"):
        check_room(settings, requester, tmp_path, MIB + 1)
    disk.free = 0
    check_room(settings, requester, tmp_path, -1)


def test_empty_files_count_and_symlinks_are_not_followed(tmp_path):
    (tmp_path / "large").write_bytes(bytes(MIB))
    (folder := tmp_path / "work").mkdir()
    (folder / "empty").touch()
    (folder / "link").symlink_to(tmp_path)
    assert size_of([folder, tmp_path / "missing"]) == 2 * BLOCK_BYTES
