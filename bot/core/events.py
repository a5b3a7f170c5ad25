"""What the loop reports while it works. Telegram, the terminal and the task tree are readers of these."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.core.messages import ToolCall


@dataclass(frozen=True, slots=True)
class TextArrived:
    text: str


@dataclass(frozen=True, slots=True)
class TextRetracted:
    """The text so far is not the answer: its stream broke, or it led up to a tool call."""


@dataclass(frozen=True, slots=True)
class ToolStarted:
    call: ToolCall


@dataclass(frozen=True, slots=True)
class ToolFinished:
    call: ToolCall
    failed: bool


@dataclass(frozen=True, slots=True)
class WaitStarted:
    """The provider is busy, and will be asked again after this long."""

    seconds: float


@dataclass(frozen=True, slots=True)
class WaitEnded:
    pass


Event = TextArrived | TextRetracted | ToolStarted | ToolFinished | WaitStarted | WaitEnded
Emit = Callable[[Event], None]


def ignore(event: Event) -> None:
    """The reader for work that nobody watches."""
