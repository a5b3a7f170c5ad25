"""An order is the stored input of a run. Its class names the flow that carries it out."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar, get_type_hints

from bot.agent.config import Budget
from bot.core.chat import Asker
from bot.core.codec import dump
from bot.core.taint import Exposure
from bot.store.runs import Ticket

if TYPE_CHECKING:
    from bot.agent.context import Context


@dataclass(frozen=True)
class Order:
    FLOW: ClassVar[str]
    """Stored with each run, so it never changes."""
    STOPPABLE: ClassVar[bool] = True
    """Whether /stop ends it. It spares what nobody is waiting for, such as a reminder."""

    asker: Asker

    def ticket(self, id: str, *, lane: str = "", width: int = 1, parent: str | None = None) -> Ticket:
        """With no lane it starts at once."""
        payload = dump(type(self), self)
        return Ticket(id, self.FLOW, payload, self.asker.address, self.asker.user, lane or id, width, parent)

    def in_turn(self, id: str) -> Ticket:
        """It starts after what is already under way in the conversation."""
        return self.ticket(id, lane=str(self.asker.address))


@dataclass(frozen=True)
class Errand(Order):
    """Work that nobody has just asked for, such as a job. A persona does it with her tools, and tells the chat."""

    FLOW = "errand"

    persona: str
    text: str
    heading: str = ""
    """Markdown that stands above her answer."""
    exposure: Exposure = Exposure()
    budget: Budget | None = None
    """None is one task's budget."""
    hops: int = 0


@dataclass(frozen=True)
class Notice(Order):
    """A message from Kala herself, which must arrive whatever happens to the process."""

    FLOW = "notice"
    STOPPABLE = False

    text: str


O = TypeVar("O", bound=Order)  # noqa: E741


@dataclass(frozen=True, slots=True)
class Flow(Generic[O]):
    order: type[O]
    perform: Callable[["Context", O], Awaitable[str | None]]
    """What it returns is stored as the run's result."""


def flow(perform: Callable[["Context", O], Awaitable[str | None]]) -> Flow[O]:
    """Make a flow of a function whose `order` argument names the kind of order that it carries out."""
    return Flow(get_type_hints(perform)["order"], perform)
