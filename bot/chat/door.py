"""Where messages and taps come in: who is let in, and how each becomes a stored run."""

import logging
import re
import time
from dataclasses import replace

from sqlalchemy import Connection

from bot.agent.orders import Notice
from bot.agent.services import Services
from bot.chat import pairing
from bot.chat.commands import COMMANDS, Call, Press
from bot.chat.turn import COMMAND, Turn
from bot.core.chat import Address, Asker, Incoming, Tap
from bot.core.codec import dump, load
from bot.core.markup import plain, storable
from bot.core.team import KALA
from bot.dispatch.language import detect
from bot.store import buttons, history, people, runs

HOLD_SECONDS = 0.8
"""How long a message waits for the rest of its paste or album."""
MAX_STRANGERS_LOGGED = 100
_CALLING = re.compile(r"[/@](\w+)|(\w+(?: \w+)?)\s*[,:]")

log = logging.getLogger(__name__)


class FrontDoor:
    def __init__(self, services: Services) -> None:
        self._services, self._db = services, services.db
        self._guesses = pairing.Guesses()
        self._strangers: set[int] = set()

    async def receive(self, incoming: Incoming) -> None:
        incoming = self._cleaned(incoming)
        asker = await self._services.access.asker(incoming.user, incoming.address, incoming.locale)
        if asker is None:
            return await self._meet_stranger(incoming)
        if incoming.address.is_group:
            incoming = replace(incoming, continuation_only=not await self._is_for_kala(incoming))
        limit = None if asker.owner else (await self._services.vault.snapshot()).policy.guest_messages_per_minute
        return await self._db.write(_accept, asker, incoming, limit)

    async def tap(self, tap: Tap) -> str:
        asker = await self._services.access.asker(tap.user, tap.address, tap.locale)
        return await self._db.write(_press, asker, tap) if asker else ""

    async def migrate(self, old_chat: int, new_chat: int) -> None:
        old, new = (self._services.vault.root / "Chats" / str(chat) for chat in (old_chat, new_chat))
        if old.is_dir() and not new.exists():
            old.rename(new)
        await self._db.write(history.move_chat, old_chat, new_chat)

    def _cleaned(self, incoming: Incoming) -> Incoming:
        text, quoted = (self._services.redact(storable(each)) for each in (incoming.text, incoming.quoted))
        return replace(incoming, text=text, quoted=quoted, name=storable(incoming.name))

    async def _is_for_kala(self, incoming: Incoming) -> bool:
        """In a group: a message that calls Kala or a persona, or any in a topic that is bound to one."""
        snapshot, calling = await self._services.vault.snapshot(), _CALLING.match(incoming.text)
        name = (calling[1] or calling[2]).casefold() if calling else ""
        known = name == KALA.casefold() or snapshot.persona(name) is not None
        if COMMAND.fullmatch(incoming.text):  # it may be another bot's
            return not incoming.continuation_only and (known or name in COMMANDS)
        if known or not incoming.continuation_only:
            return True
        return bool(incoming.address.topic and await self._db.read(history.pinned, incoming.address))

    async def _meet_stranger(self, incoming: Incoming) -> None:
        if (code := self._guesses.take(incoming)) and await self._admit(incoming, code):
            await self.receive(replace(incoming, text="/start"))
        elif incoming.user not in self._strangers and len(self._strangers) < MAX_STRANGERS_LOGGED:
            self._strangers.add(incoming.user)
            log.info("Ignored user %d, who is not allowed. To let them in: /people add %d", *[incoming.user] * 2)

    async def _admit(self, incoming: Incoming, code: str) -> bool:
        data_dir = self._services.settings.data_dir
        if (owner := await self._services.access.owner()) is not None:
            if admitted := await self._db.write(people.redeem, code, incoming.user):
                await self._introduce(incoming, owner)
            return admitted
        if not pairing.is_pairing_code(data_dir, code):
            return False
        await self._db.write(people.change, incoming.user, role="owner")
        pairing.retire_pairing_code(data_dir)
        log.info("Paired: user %d is the owner.", incoming.user)
        return True

    async def _introduce(self, incoming: Incoming, owner: int) -> None:
        if asker := await self._services.access.asker(owner, Address(owner)):
            text = asker.say("{} used your invitation. See /people.", "{} memakai undanganmu. Lihat /people.")
            notice = Notice(asker, text.format(f"{plain(incoming.name)} ({incoming.user})"))
            await self._db.write(runs.add, notice.ticket(f"invited:{incoming.key}"))


def _accept(db: Connection, asker: Asker, incoming: Incoming, per_minute: int | None) -> None:
    command = None if incoming.forwarded_from else COMMAND.fullmatch(incoming.text.strip())
    known = COMMANDS.get(command[1].lower()) if command else None
    if runs.exists(db, incoming.key) or (not known and _continues(db, incoming)) or incoming.continuation_only:
        return
    person = people.get(db, asker.user)
    asker = _as_they_write(db, person, asker, incoming, "" if command and known else incoming.text)
    awaited = load(people.Awaited, person.awaited) if person.awaited else None
    if awaited and awaited.address == asker.address:
        people.change(db, asker.user, awaited="")
    if per_minute and not (known and known.name == "stop") and _too_fast(db, asker, per_minute):
        return
    if command and known:
        call = Call(asker, known.name, (command[2] or "").strip())
        runs.add(db, call.ticket(incoming.key) if known.urgent else call.in_turn(incoming.key))
    elif awaited and awaited.address == asker.address and awaited.until > time.time() and incoming.text and not command:
        runs.add(db, Press(asker, awaited.action, awaited.argument, incoming.text).ticket(incoming.key))
    else:
        runs.add(db, replace(Turn(asker, incoming).in_turn(incoming.key), not_before=_hold(incoming)))


def _continues(db: Connection, incoming: Incoming) -> bool:
    """Join a message to the one that is being held for it, if there is one."""
    if (held := runs.held(db, incoming.address, incoming.user, time.time() - HOLD_SECONDS)) is None:
        return False
    order = load(Turn, held.payload)
    if order.incoming.forwarded_from != incoming.forwarded_from:
        return False
    text = "\n".join(filter(None, (order.incoming.text, incoming.text)))
    whole = replace(order.incoming, text=text, attachments=order.incoming.attachments + incoming.attachments)
    runs.amend(db, held.id, dump(Turn, replace(order, incoming=whole)), _hold(incoming))
    runs.add(db, order.ticket(incoming.key))  # so that a second delivery is known as one
    runs.finish(db, incoming.key)
    return True


def _hold(incoming: Incoming) -> float:
    return time.time() + HOLD_SECONDS if incoming.may_continue else 0


def _as_they_write(db: Connection, person: people.Person, asker: Asker, incoming: Incoming, words: str) -> Asker:
    """Kala's own messages follow the language that this person last wrote in."""
    language = None if incoming.forwarded_from else detect(words)
    asker = replace(asker, name=incoming.name or asker.name, language=language or asker.language)
    if (asker.name, asker.language) != (person.name, person.language):
        people.change(db, asker.user, name=asker.name, language=asker.language)
    return asker


def _too_fast(db: Connection, asker: Asker, per_minute: int) -> bool:
    if runs.count_since(db, asker.user, (Turn.FLOW, Call.FLOW), time.time() - 60) < per_minute:
        return False
    text = asker.say(
        f"⏳ The limit is {per_minute} messages a minute, so I skipped the rest. Wait a little and send them again.",
        f"⏳ Batasnya {per_minute} pesan per menit, jadi sisanya kulewati. Tunggu sebentar, lalu kirim lagi.",
    )
    runs.add(db, Notice(asker, text).ticket(f"too fast:{asker.user}:{time.time() // 60:.0f}"))
    return True


def _press(db: Connection, asker: Asker, tap: Tap) -> str:
    if (found := buttons.find(db, tap.data, tap.address.chat)) is None:
        return asker.say("This button is no longer active.", "Tombol ini sudah tidak aktif.")
    post, user, button = found
    if user not in (None, tap.user):
        return asker.say("This button is for someone else.", "Tombol ini untuk orang lain.")
    if not button.reusable:
        buttons.choose(db, post, tap.data)
    runs.add(db, Press(asker, button.action, button.argument, post, closes=not button.reusable).ticket(tap.key))
    return button.label
