"""Whether there is room for what someone saves."""

from pathlib import Path

from bot.config.disk import Quota, room_on_disk
from bot.config.folder import WORK
from bot.config.layout import CHATS
from bot.config.settings import Settings
from bot.core.chat import Requester
from bot.core.errors import ToolError
from bot.locale import msg


def quota_of(settings: Settings, requester: Requester) -> Quota | None:
    """A guest's files are those of the chat, in the vault and in the terminal's work folder."""
    if requester.trusted:
        return None
    chat = str(requester.conversation_id.chat)
    return Quota(settings.guest_quota_mb * 2**20, (settings.vault / CHATS / chat, settings.data_dir / WORK / chat))


def check_room(settings: Settings, requester: Requester, folder: Path, growth: int) -> None:
    """Raise ToolError unless so many more bytes may go on this folder's disk. It blocks."""
    if growth <= 0:
        return
    quota = quota_of(settings, requester)
    if growth > room_on_disk(folder, guest=bool(quota)):
        raise ToolError(msg("The disk is nearly full, so nothing was saved. The owner must free some space."))
    if quota and growth > quota.room():
        raise ToolError(
            msg(
                "This chat's files would pass their quota of {size} MiB, so nothing was saved. "
                "Delete some, or ask the owner to raise KALA_GUEST_QUOTA_MB.",
                size=settings.guest_quota_mb,
            )
        )
