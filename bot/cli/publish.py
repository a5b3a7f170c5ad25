"""`kala publish`."""

from typing import Annotated

from typer import Argument, Option


def publish(
    channel: Annotated[str, Argument(help="A channel that SOUL.md declares.")],
    event: Annotated[str, Argument(metavar="JSON", help="The event, or - to read it from stdin.")],
    key: Annotated[str, Option(help="An idempotency key: a second event with the same key is ignored.")] = "",
) -> None:
    """Send an event to the personas who subscribe to a channel, whether or not the bot is running."""
    raise NotImplementedError
