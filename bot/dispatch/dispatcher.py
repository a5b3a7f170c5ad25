"""The five steps of dispatch."""

import re
from collections.abc import Callable

from bot.core.route import Assignment, ChatState, Route
from bot.core.team import Persona, Problem, Snapshot


def _holds(text: str, phrase: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text, re.I))


class Dispatcher:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot

    def route(self, text: str, state: ChatState = ChatState()) -> Route:  # noqa: B008
        address = re.match(r"\s*(?:[/@](\w+)(?:@\w+)?|(\w+),)\s*", text)
        if address and (persona := self.snapshot.persona(address[1] or address[2])):
            return Route("address", "The message addresses her.", ((Assignment(persona.name, text[address.end() :]),),))
        if persona := self.snapshot.persona(state.replied_to) or self.snapshot.persona(state.pinned):
            return Route("address", "The chat addresses her.", ((Assignment(persona.name, text),),))
        for rule in self.snapshot.rules:
            if any(_holds(text, phrase) for phrase in rule.phrases):
                stages = tuple(tuple(Assignment(name, text) for name in stage) for stage in rule.stages)
                return Route("rule", "A rule in SOUL.md matches.", stages)
        found: dict[str, Assignment] = {}
        for clause in re.split(r"\b(?:dan|and)\b", text):
            owners = [p.name for p in self.snapshot.personas if any(_holds(clause, t) for t in p.triggers)]
            if len(owners) == 1:
                found.setdefault(owners[0], Assignment(owners[0], clause.strip()))
        if found:
            return Route("router", "A trigger matches.", (tuple(found.values()),))
        return Route("kala", "No persona clearly fits.")

    def overlaps(self, locate: Callable[[Persona, str], int] | None = None) -> list[Problem]:
        owners: dict[str, Persona] = {}
        return [
            Problem(
                p.path, locate(p, t) if locate else 1, "warning", f'{other.name} has "{t}" too. Keep it in one note.'
            )
            for p in self.snapshot.personas
            for t in p.triggers
            if (other := owners.setdefault(t.casefold(), p)) is not p
        ]
