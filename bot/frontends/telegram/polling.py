"""Long polling. Each request's offset confirms the updates before it."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any, TypeVar

from telegram.error import Conflict, InvalidToken, TelegramError

from bot.frontends.telegram.backlog import FULL_BATCH, Backlog, RawUpdate
from bot.frontends.telegram.client import Client, TokenRefused, pauses, retry_after, says

T = TypeVar("T")

FLOOD_PAUSE_SECONDS = 0.1
"""While batches of a flood come within this time of each other, they are only stored."""

log = logging.getLogger(__name__)


async def poll(client: Client, backlog: Backlog) -> None:
    updates = await _meanwhile(backlog, _next_updates(client, None, may_remove_webhook=True), pause=0)
    while True:
        if updates:
            await backlog.receive(updates)
        # An offset is sent only once: after an idle week, ids may start again below it.
        request = _next_updates(client, updates[-1]["update_id"] + 1 if updates else None)
        updates = await _meanwhile(backlog, request, pause=FLOOD_PAUSE_SECONDS if len(updates) >= FULL_BATCH else 0)


async def _meanwhile(backlog: Backlog, request: Coroutine[Any, Any, T], pause: float) -> T:
    """Read the backlog for as long as the request takes, after a pause."""
    if not backlog:
        return await request
    answer = asyncio.create_task(request)
    try:
        await asyncio.wait([answer], timeout=pause)
        while backlog and not answer.done():
            await backlog.read_some()
            await asyncio.sleep(0)
        return await answer
    finally:
        answer.cancel()


async def _next_updates(client: Client, offset: int | None, *, may_remove_webhook: bool = False) -> list[RawUpdate]:
    waits, reported = pauses(), ""
    while True:
        try:
            updates = await client.raw_updates(offset)
        except InvalidToken as error:
            if says(error, "unauthorized"):
                raise TokenRefused from None
            fault: TelegramError = error  # a proxy's 404
        except TelegramError as error:
            fault = error
        else:
            if reported:
                log.info("Updates from Telegram arrive again.")
            return updates
        if may_remove_webhook and isinstance(fault, Conflict) and says(fault, "webhook is active"):
            log.warning("The bot had a webhook (409 Conflict). Kala removes it, because KALA_WEBHOOK_URL is not set.")
            await client.until_reachable(client.delete_webhook)
        elif (report := _report(client, fault)) != reported:
            log.log(logging.ERROR if isinstance(fault, Conflict) else logging.WARNING, "%s", reported := report)
        may_remove_webhook = may_remove_webhook and not isinstance(fault, Conflict)
        await asyncio.sleep(retry_after(fault) or next(waits))


def _report(client: Client, fault: TelegramError) -> str:
    if not isinstance(fault, Conflict):
        return f"Telegram gives no updates ({client.explain(fault)}). Kala keeps trying, and nothing is lost."
    if says(fault, "webhook"):
        return "Another program has set a webhook for this bot (409 Conflict). Stop it, then restart Kala."
    return "Another program is polling with this bot's token (409 Conflict). Stop it, or give each its own bot."
