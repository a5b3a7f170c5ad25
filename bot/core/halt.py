"""Why a piece of work ended early."""

from dataclasses import dataclass
from typing import Literal

from bot.core.model import Fault
from bot.locale import Text

Reason = (
    Literal["stopped", "time", "turn_budget", "task_budget", "tree_budget", "day_budget", "looping", "crashed", "error"]
    | Fault
)


@dataclass(frozen=True, slots=True)
class Halt:
    reason: Reason
    detail: Text | str = ""


class Halted(Exception):
    def __init__(self, reason: Reason, detail: str = "") -> None:
        super().__init__(f"{reason}: {detail}")
        self.halt = Halt(reason, detail)
