"""Buttons as numbers to type."""

from dataclasses import dataclass

from bot.core.chat import Address, Button
from bot.core.markup import shorten

_WORDS = {**dict.fromkeys(("y", "yes", "ya"), "yes"), **dict.fromkeys(("n", "no", "tidak"), "no")}


@dataclass(frozen=True, slots=True)
class Choice:
    post: str
    address: Address
    button: Button


class Menus:
    """The buttons that can still be tapped. No two share a number, so a post that arrives can't take over a tap."""

    def __init__(self) -> None:
        self._open: dict[int, Choice] = {}

    def offer(self, post: str, address: Address, buttons: tuple[Button, ...]) -> None:
        self.close(post)
        first = max(self._open, default=0) + 1
        self._open |= {number: Choice(post, address, button) for number, button in enumerate(buttons, first)}

    def line(self, post: str) -> str:
        mine = ((number, choice) for number, choice in self._open.items() if choice.post == post)
        return "   ".join(f"[{number}] {shorten(choice.button.label, 80)}" for number, choice in mine)

    def close(self, post: str) -> None:
        self._open = {number: choice for number, choice in self._open.items() if choice.post != post}

    def move_on(self) -> None:
        """After a new message, a number is more likely an answer to Kala than a tap. What a run waits for stays."""
        self._open = {number: choice for number, choice in self._open.items() if not choice.button.action}

    def awaited(self) -> list[Choice]:
        """The buttons of the earliest post for which a run is waiting."""
        waiting = [choice for choice in self._open.values() if not choice.button.action]
        return [choice for choice in waiting if choice.post == waiting[0].post]

    def pick(self, typed: str) -> Choice | None:
        """By number, or by yes or no while just one approval is waiting."""
        by_text = {str(number): choice for number, choice in self._open.items()}
        meant = [
            c for c in self._open.values() if not c.button.action and c.button.argument == _WORDS.get(typed.lower())
        ]
        return by_text.get(typed) or (meant[0] if len(meant) == 1 else None)
