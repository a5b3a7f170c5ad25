"""Tells "A and B" from "A, then B", and gives each persona her part of the message."""

from collections.abc import Sequence

from bot.core.route import Assignment
from bot.dispatch.clauses import Clause, Link
from bot.dispatch.judge import Verdict
from bot.dispatch.words import holds, phrase_at


def plan(text: str, verdicts: Sequence[Verdict], chosen: Sequence[Verdict]) -> tuple[tuple[Assignment, ...], ...]:
    """A goal is a chosen clause with the remarks that follow it. A lone persona gets the whole message."""
    if len({verdict.persona for verdict in chosen}) == 1:
        return ((Assignment(chosen[0].persona, text),),)
    clauses = [verdict.clause for verdict in verdicts]
    places = [verdicts.index(verdict) for verdict in chosen]
    bounds = [0, *places[1:], len(clauses)]
    stages: list[dict[str, list[str]]] = [{}]
    for turn, verdict in enumerate(chosen):
        waits = turn and _waits(clauses[places[turn - 1] : places[turn] + 1])
        if waits and list(stages[-1]) != [verdict.persona]:
            stages.append({})
        goal = text[clauses[bounds[turn]].start : clauses[bounds[turn + 1] - 1].stop]
        stages[-1].setdefault(verdict.persona, []).append(goal.strip())
    last = chosen[-1]
    if len(stages) == 1 and last.clause.link is Link.COMMA and holds(last.clause.texts, "beforehand"):
        stages.insert(0, {last.persona: stages[0].pop(last.persona)})  # "bikin thread, tapi riset dulu"
    return tuple(tuple(Assignment(name, "; ".join(goals)) for name, goals in stage.items()) for stage in stages)


def _waits(span: Sequence[Clause]) -> bool:
    """Whether the last of these clauses needs the result of the first."""
    return bool(phrase_at(span[0].texts, 0, "after")) or any(
        clause.link is Link.THEN or phrase_at(clause.texts, 0, "condition") or holds(clause.texts, "earlier")
        for clause in span[1:]
    )
