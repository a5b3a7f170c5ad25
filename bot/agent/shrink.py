"""Making a prompt smaller after a model has refused it."""

from collections.abc import Sequence
from dataclasses import replace

from bot.core.messages import Message

KEPT_RESULT_CHARACTERS = 16_000


def shrink(messages: Sequence[Message], times: int) -> Sequence[Message]:
    """Each time keeps a quarter of the earlier turns and of each tool result. The notes and the request stay whole."""
    if not times:
        return messages
    system, *rest = messages
    turns = [index for index, message in enumerate(rest) if message.role == "user"]
    kept = (len(turns) - 1) // 4**times
    width = KEPT_RESULT_CHARACTERS // 4 ** (times - 1)
    return [system, *(clip_result(message, width) for message in rest[turns[-1 - kept] :])]


def without_earlier_pictures(messages: Sequence[Message]) -> list[Message]:
    latest = max(index for index, message in enumerate(messages) if message.role == "user")
    return [*(replace(message, images=()) for message in messages[:latest]), *messages[latest:]]


def clip_result(message: Message, width: int) -> Message:
    if message.role != "tool" or len(message.text) <= width:
        return message
    return replace(message, text=f"{message.text[:width]}\n[{len(message.text) - width:,} more characters left out]")
