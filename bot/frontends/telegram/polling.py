"""Long polling. Each request's offset confirms the updates before it."""

import asyncio
import logging
from typing import Any

from telegram.error import Conflict, InvalidToken, TelegramError

from bot.frontends.telegram.client import Client, TokenRefused, pauses, retry_after, says
from bot.frontends.telegram.updates import UpdateHandler

log = logging.getLogger(__name__)


async def poll(client: Client, handler: UpdateHandler) -> None:
    offset, is_first = None, True
    while True:
        updates = await _next_updates(client, offset, may_remove_webhook=is_first)
        # An offset is sent only once: after an idle week, ids may start again below it.
        offset, is_first = None, False
        for update in updates:
            await handler.handle(update)
        if updates:
            await handler.sync()
            offset = updates[-1]["update_id"] + 1


async def _next_updates(client: Client, offset: int | None, *, may_remove_webhook: bool) -> list[dict[str, Any]]:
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
