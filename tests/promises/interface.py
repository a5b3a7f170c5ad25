"""What a `kala` program offers, as seen from outside. Each function returns a set of facts, one line of text each."""

import json
import re

from tests.features.delegation.scripts import Gate, is_child
from tests.harness import call, eventually, plays

EVERYTHING = "---\ntoolsets: [notes, memory, schedule, team, terminal, web, browser]\n---\n# Agent: Semua\n"


def commands(bot):
    names = re.findall(r"^  ([a-z]+)  ", bot.cli("--help").stdout.partition("Commands:")[2], re.MULTILINE)
    facts = {f"kala {name}" for name in names}
    for name in names:
        options = bot.cli(name, "--help").stdout.partition("Options:")[2]
        for spellings in re.findall(r"^  (-.*?)(?:  |$)", options, re.MULTILINE):
            facts |= {f"kala {name} {flag}" for flag in re.findall(r"--[a-z-]+", spellings)}
    return facts


def chat_commands(bot):
    menus = eventually(lambda: bot.tg.calls_to("setMyCommands"))
    personas = {note.stem.removeprefix("Agent-").lower() for note in bot.vault.rglob("Agent-*.md")}
    return {f"/{each['command']}" for each in menus[0].params["commands"] if each["command"] not in personas}


def json_keys(bot):
    bot.llm.script = plays(call("search_notes", query="kopi"), "Saved in Reports/none.md")
    bot.write("Shared/Agents/Agent-Keliru.md", "---\ntoolsets: [nonesuch]\n---\n# Agent: Keliru\n")
    mixed = "riset kompetitor kopi susu dan bikin caption promonya"
    (bot.home / "labelled.jsonl").write_text(json.dumps({"text": "/antareja halo", "personas": ["Srikandi"]}) + "\n")
    arguments = {
        "route": ["route", mixed],
        "route --eval": ["route", "--eval", "labelled.jsonl"],
        "check": ["check"],
        "spawn": ["spawn", "--persona", "Antareja", "find things"],
        "usage": ["usage"],
        "compare": ["compare", "--scripted", "--limit", "1"],
    }
    facts = set()
    for name, words in arguments.items():
        done = bot.cli(*words, "--json")
        assert done.stdout, done.stderr
        facts |= set(_paths(json.loads(done.stdout), f"{name}: "))
    return facts


def tools(bot):
    """`subagents` is offered only while there is one, so one is kept waiting."""
    bot.write("Shared/Agents/Agent-Semua.md", EVERYTHING)
    child, parent = Gate(), plays(call("delegate_task", goal="wait"), "delegated")
    bot.llm.script = lambda request: child(request) if is_child(request) else parent(request)
    try:
        bot.ask("/semua see to this", "delegated")
        parent = plays("under way")
        bot.ask("/semua how is it going?", "under way")  # a turn keeps the tools that it began with
    finally:
        child.open()
    offered = [each["function"] for request in bot.llm.requests for each in request.body.get("tools", [])]
    return {fact for tool in offered for fact in _schema(tool["parameters"], tool["name"])}


def _paths(value, path):
    if isinstance(value, dict):
        for key, part in value.items():
            yield f"{path}.{key}"
            yield from _paths(part, f"{path}.{key}")
    elif isinstance(value, list):
        for part in value:
            yield from _paths(part, f"{path}[]")


def _schema(schema, path):
    yield f"{path}: {schema.get('type', 'any')}"
    yield from (f"{path} = {choice}" for choice in schema.get("enum", ()))
    yield from (f"{path} requires {name}" for name in schema.get("required", ()))
    for name, part in schema.get("properties", {}).items():
        yield from _schema(part, f"{path}.{name}")
    if "items" in schema:
        yield from _schema(schema["items"], f"{path}[]")
