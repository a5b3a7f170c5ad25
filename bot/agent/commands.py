"""Chat commands and button actions. Each is one function, run as one step; what it returns is posted to the chat."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from bot.agent.context import Context
from bot.core.chat import Post
from bot.locale import Text

Answer = Post | str | None


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    description: Text
    handle: Callable[[Context, str], Awaitable[Answer]]
    owner_only: bool
    urgent: bool
    """It doesn't wait for the conversation's earlier messages."""


@dataclass(frozen=True, slots=True)
class Action:
    name: str
    """Stored with each button, so it never changes."""
    handle: Callable[[Context, str, str], Awaitable[Answer]]


def command(
    description: Text, *, owner_only: bool = False, urgent: bool = False, name: str = ""
) -> Callable[[Callable[[Context, str], Awaitable[Answer]]], Command]:
    """Make `/name` of `async def name(ctx, argument)`. The description is for the menu and /help."""
    return lambda handle: Command(name or handle.__name__, description, handle, owner_only, urgent)


def action(handle: Callable[[Context, str, str], Awaitable[Answer]]) -> Action:
    """Make what a `Button(label, action.name, argument)` starts, of `async def name(ctx, argument, source)`.

    The source is the key of the post that was tapped or, after `Context.await_text`, the text that was typed.
    """
    return Action(handle.__name__, handle)
