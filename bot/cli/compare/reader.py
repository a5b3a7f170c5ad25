"""The scripted model of `kala compare` and `kala demo`. It quotes the sentences in its prompt that fit the question."""

import json
import re
from collections.abc import Callable, Sequence

from bot.core.model import Request
from bot.vault.search.words import forms, keywords

QUOTES = 2
SAME_SUBJECT = 0.5
"""Two findings are about the same subject if they share this much of their words."""


def read(request: Request) -> str:
    system, asked = request.messages[0].text, request.messages[-1].text
    role = re.search(r"You are (?:the|a) (planner|worker|critic|consensus|writer) ", system)
    return (_ROLES[role[1]] if role else _alone)(asked)


def _alone(asked: str) -> str:
    quotes = dict.fromkeys(quote for part in _parts(asked) for quote in _quotes(part, asked))
    return " ".join(f"{text} [{source}]" for text, source in quotes) or "The notes don't say."


def _planner(asked: str) -> str:
    return json.dumps({"steps": [{"question": part, "persona": ""} for part in _parts(asked)]})


def _worker(asked: str) -> str:
    quotes = _quotes(asked.partition("\n")[0], asked)
    return json.dumps({"claims": [{"text": text, "source": source} for text, source in quotes]})


def _critic(asked: str) -> str:
    findings = re.findall(r"^(\d+)\. (.+) \[(.+)]$", asked, re.MULTILINE)
    challenges = [
        {"claim": int(number), "reason": f"{elsewhere} gives another figure."}
        for number, text, source in findings
        for _, other, elsewhere in findings
        if source != elsewhere and _conflict(text, other)
    ]
    return json.dumps({"challenges": challenges})


def _consensus(asked: str) -> str:
    verdicts = [
        {"claim": int(number), "status": "contested" if objection else "agreed", "reason": ""}
        for number, objection in re.findall(r"^(\d+)\. .+(\n +Objection)?", asked, re.MULTILINE)
    ]
    return json.dumps({"verdicts": verdicts})


def _writer(asked: str) -> str:
    return " ".join(re.findall(r"^- (?!Contested: )(.+)$", asked, re.MULTILINE)) or "The notes disagree."


_ROLES: dict[str, Callable[[str], str]] = {
    "planner": _planner,
    "worker": _worker,
    "critic": _critic,
    "consensus": _consensus,
    "writer": _writer,
}


def _parts(asked: str) -> list[str]:
    question = asked.partition("\n")[0].removeprefix("Question: ")
    return [f"{part[:1].upper()}{part[1:].rstrip('?')}?" for part in re.split(r", (?:and )?", question, maxsplit=2)]


def _quotes(question: str, prompt: str) -> Sequence[tuple[str, str]]:
    """The sentences that share most words with the question, and their sources."""
    passages = re.findall(r"^\[(.+?)] ((?s:.+?))\n(?=\[|</data>)", prompt, re.MULTILINE)
    sentences = [(text, source) for source, body in passages for text in re.split(r"(?<=[.!?]) |\n", body)]
    scored = [(_shared(question, text), (text, source)) for text, source in sentences]
    best = max((score for score, _ in scored), default=0)
    return [quote for score, quote in scored if score == best > 0][:QUOTES]


def _shared(one: str, other: str) -> int:
    roots = {form for word in keywords(other) for form in forms(word)}
    return sum(not roots.isdisjoint(forms(word)) for word in keywords(one))


def _conflict(one: str, other: str) -> bool:
    shortest = min(len(keywords(one)), len(keywords(other)))
    return re.findall(r"\d+", one) != re.findall(r"\d+", other) and _shared(one, other) > SAME_SUBJECT * shortest
