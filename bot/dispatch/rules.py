"""Step 2: the dispatch rules of SOUL.md."""

import re
from dataclasses import replace

from bot.core.route import Assignment, Route
from bot.core.snapshot import KALA, Rule, Snapshot
from bot.dispatch import reasons
from bot.dispatch.parse.message import ParsedMessage
from bot.dispatch.parse.phrases import Likeness, PhraseBook


class RuleBook:
    def __init__(self, snapshot: Snapshot) -> None:
        self._rules = [rule for written in snapshot.rules if (rule := _enforceable(written, snapshot))]
        self._phrases = PhraseBook((phrase, i) for i, rule in enumerate(self._rules) for phrase in rule.phrases)
        prose = "\n".join(snapshot.prose_rules).casefold()
        self._in_prose = {p.name for p in snapshot.personas if any(_names(prose, n) for n in (p.name, *p.aliases))}

    def route(self, message: ParsedMessage) -> Route | None:
        """The route of the first arrow rule whose phrase the message says, and doesn't quote or refuse."""
        if not self._rules:
            return None
        found = [
            (match, clause)
            for clause in message.clauses(self._phrases)
            for match in self._phrases.find(clause.words)
            if match.likeness > Likeness.SYNONYM
        ]
        if not found:
            return None
        match, clause = min(found, key=lambda pair: pair[0].owner)
        rule = self._rules[match.owner]
        reason = reasons.rule(match.phrase, [" + ".join(stage) for stage in rule.stages] or [KALA])
        stages = tuple(tuple(Assignment(name, message.text) for name in stage) for stage in rule.stages)
        typed = message.quote(clause.words[match.first : match.stop])
        return Route("rule", reason, stages, (typed,))

    def defer(self, route: Route) -> Route:
        """Send a multi-persona route to Kala if a prose rule names one of them, since only the model can read prose."""
        named = next((name for name in route.personas if name in self._in_prose), None)
        if len(route.personas) < 2 or not named:
            return route
        reason = reasons.prose_rule(route.personas, named)
        return replace(route, step="kala", reason=reason, stages=(), suggested=route.personas)


def _enforceable(rule: Rule, snapshot: Snapshot) -> Rule | None:
    """None if the rule names a missing or disabled persona: running half of "check, then deploy" would be unsafe."""
    if not all(snapshot.persona(name) for stage in rule.stages for name in stage):
        return None
    stages = [tuple(dict.fromkeys(p.name for name in stage if (p := snapshot.persona(name)))) for stage in rule.stages]
    return replace(rule, stages=tuple(stages))


def _names(prose: str, name: str) -> bool:
    name = name.casefold()
    return bool(name) and name in prose and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", prose))
