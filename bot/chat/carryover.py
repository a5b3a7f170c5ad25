"""What a piece of work passes on: to the persona who takes over the turn, and to later turns.

Outside text goes on only as a short excerpt, for a short while, and whoever is shown it is tainted by it.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.agent.prompt import clip_result
from bot.agent.shortening import within
from bot.core.chat import Requester
from bot.core.loop import Outcome
from bot.core.messages import Excerpt, Message
from bot.core.taint import Taint, addresses_in
from bot.core.text import as_data, fair_share, shorten
from bot.core.tool import Output
from bot.store.history import HistoryEntry

KEPT_RESULT_CHARACTERS = 2_000
NOT_KEPT = "[Outside content is not kept. Call the tool again to read it.]"

EXCERPT_CHARACTERS = 4_000
TURN_CHARACTERS, TURN_EXCERPTS = 6_000, 8
"""What one turn leaves, of the last results that it read."""
PROMPT_CHARACTERS = 8_000
"""What a prompt shows of all turns' excerpts, the newest first."""
SHOWN_MESSAGES, SHOWN_SECONDS = 3, 6 * 3600
RESULT_ADDRESSES, PROMPT_ADDRESSES = 100, 300

HANDOFF_CHARACTERS = 16_000
ARGUMENTS_CHARACTERS = 1_000
HANDOFF = "(A teammate has handed this to you. Build on the calls already made, and don't repeat them.)"


@dataclass(frozen=True, slots=True)
class Carryover:
    """What a new prompt takes from earlier turns' reading."""

    excerpts: dict[tuple[int, int], str]
    """By the history entry's `seq`, and the place of the message in it."""
    taint: Taint


def carryover(entries: Sequence[HistoryEntry], requester: Requester) -> Carryover:
    """An address stays found after its excerpt has gone, since it adds nothing to the prompt."""
    shown: dict[tuple[int, int], str] = {}
    found: list[str] = []
    taint, room, later_messages = Taint(), PROMPT_CHARACTERS, 0
    for entry in reversed(entries):
        if not entry.speaker:
            later_messages += 1
            found += sorted(addresses_in(entry.text))
            continue
        is_recent = later_messages < SHOWN_MESSAGES and time.time() - entry.created < SHOWN_SECONDS
        for place, message in reversed(list(enumerate(entry.messages))):
            if (excerpt := message.excerpt) is None or excerpt.reader != requester.user:
                continue
            found += excerpt.found
            if is_recent and 0 < len(excerpt.text) <= room:
                shown[entry.seq, place] = excerpt.text
                room -= len(excerpt.text)
                taint |= Taint(excerpt.untrusted, excerpt.private, confided=excerpt.private)
    addresses = frozenset(list(dict.fromkeys(found))[:PROMPT_ADDRESSES])
    return Carryover(dict(sorted(shown.items())), replace(taint, addresses=addresses))


def excerpts_of(outputs: Sequence[Output], reader: Requester, topic: str) -> dict[Output, Excerpt]:
    """`topic` is what was asked and answered. A long result keeps the sentences and addresses that bear on it."""
    distinct = [output for output in dict.fromkeys(outputs) if not output.failed]
    latest = distinct[-TURN_EXCERPTS:]
    width = min(fair_share([len(output.text) for output in latest], TURN_CHARACTERS), EXCERPT_CHARACTERS)

    def excerpt(output: Output) -> Excerpt:
        text = as_data("Read earlier", within(output.text, topic, width)) if output in latest else ""
        named = addresses_in(f"{topic}\n{text}")
        found = sorted(Taint().after(output).addresses, key=lambda address: (address not in named, address))
        return Excerpt(text, reader.user, output.untrusted, output.private, tuple(found[:RESULT_ADDRESSES]))

    return {output: excerpt(output) for output in distinct}


def kept_messages(outcomes: Sequence[Outcome], reader: Requester, request: str) -> list[Message]:
    """A turn's passes, as its entry in the history. Later turns pay for these again and again."""
    *earlier, last = outcomes
    outside = {(call.id, out.text): out for each in outcomes for call, out in each.trace if out.untrusted}
    excerpts = excerpts_of(list(outside.values()), reader, f"{request}\n{last.said}")

    def kept(message: Message) -> Message:
        if output := outside.get((message.call_id, message.text)):
            return replace(message, text=NOT_KEPT, excerpt=excerpts.pop(output, None))
        message = replace(message, thinking_blocks=(), reasoning=message.reasoning if message.calls else "")
        return clip_result(message, KEPT_RESULT_CHARACTERS)

    worked = [each for each in earlier if any(not output.handoff for _, output in each.trace)]
    unposted = [replace(said, text="") if said.calls else said for each in worked for said in each.messages]
    return [kept(message) for message in [*unposted, *last.messages]]


def with_work_done(message: Message, outcomes: Sequence[Outcome]) -> Message:
    """The person's message for a successor. The calls go as text, because she may lack the tools that were called."""
    if not (done := [(call, output) for each in outcomes for call, output in each.trace if not output.handoff]):
        return message
    calls = [f"{call.name} {shorten(call.arguments, ARGUMENTS_CHARACTERS)}" for call, _ in done]
    results = [output.text for _, output in done]
    width = fair_share([len(text) for text in [*calls, *results]], HANDOFF_CHARACTERS)
    steps = (
        f"{shorten(call, width)}\nResult: {within(result, message.text, width)}"
        for call, result in zip(calls, results, strict=True)
    )
    work = as_data("The calls and their results", "\n\n".join(steps))
    return replace(message, text=f"{message.text}\n\n{HANDOFF}\n{work}")
