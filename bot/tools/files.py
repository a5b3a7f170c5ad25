"""`send_file`: a note, a vault file, or something made in the terminal's work folder."""

import asyncio
import os
import stat
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path, PurePosixPath

from bot.agent.context import Context
from bot.core.chat import File, Post
from bot.core.errors import ToolError
from bot.core.tool import Tool, tool
from bot.notes.files import MAX_FILE_BYTES
from bot.vault.text import decode

SANDBOX_FOLDER = "/work"


@tool
async def send_file(ctx: Context, path: str) -> str:
    """Send the user a note or file."""
    content = None
    if ctx.asker.may_use("terminal"):
        folder = ctx.services.outside.work_folder(ctx.asker.address.chat)
        content = await asyncio.to_thread(read_work_file, folder, path.strip())
    if content is None:
        path, content = await ctx.services.notes.read_bytes(ctx.asker, path)
    if not content:
        raise ToolError(f"{path} is empty, and an empty file can't be sent.")
    name = ctx.services.redact(PurePosixPath(path.strip()).name)
    await ctx.post(Post("", file=File(name, await asyncio.to_thread(_redacted, content, ctx.services.redact))))
    return f"Sent {name}."


async def offer(ctx: Context) -> Sequence[Tool[Context]]:
    return (send_file,)


def read_work_file(folder: Path, path: str) -> bytes | None:
    """None if the path names nothing there, and so may be a note's."""
    root = Path(os.path.realpath(folder))
    inside = path.removeprefix(f"{SANDBOX_FOLDER}/").removeprefix("~/")
    if not os.path.lexists(root / inside):
        if inside != path:
            raise ToolError(f"There is no file at {path}. Check its name in the terminal.")
        return None
    real = Path(os.path.realpath(root / inside))
    if not real.is_relative_to(root):
        if inside == path and (path.startswith("/") or ".." in PurePosixPath(path).parts):
            return None
        raise ToolError(f"{path} leads out of the work folder, so it can't be sent.")
    try:
        return _read_beneath(root, real.relative_to(root).parts, path)
    except OSError as error:
        raise ToolError(f"{path} can't be read: {error.strerror}.") from None


def _read_beneath(root: Path, parts: Sequence[str], shown: str) -> bytes:
    """Each part is opened from the one before, since a running command may swap any of them for a link or a FIFO."""
    not_a_file = ToolError(f"{shown} is not a regular file. Name one file, or pack a folder into one first.")
    if not stat.S_ISREG(root.joinpath(*parts).lstat().st_mode):
        raise not_a_file
    with ExitStack() as opened:
        descriptor = None
        for part in (str(root), *parts):
            descriptor = os.open(part, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=descriptor)
            opened.callback(os.close, descriptor)
        assert descriptor is not None
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise not_a_file
        if status.st_size > MAX_FILE_BYTES:
            raise ToolError(f"{shown} is too large: the limit is {MAX_FILE_BYTES // 2**20} MiB. Compress or split it.")
        with open(descriptor, "rb", closefd=False) as file:
            return file.read(status.st_size)


def _redacted(content: bytes, redact: Callable[[str], str]) -> bytes:
    original = decode(content)
    if (text := redact(original.text)) == original.text:
        return content
    if "\0" in text:
        raise ToolError("That file holds a secret, and is not text from which it could be removed. It was not sent.")
    return original.encode(text)
