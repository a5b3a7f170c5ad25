"""Scripts for the fake model, which tell the nodes apart by the output that each prompt asks for."""

import json
import sqlite3
from contextlib import closing

from tests.fakes.fake_llm import message_text
from tests.harness import OWNER

KEYS = {"planner": "steps", "worker": "claims", "critic": "challenges", "consensus": "verdicts", "panel": "confidence"}
PRICE, HOURS = "A kopi susu costs Rp 22,000", "The shop opens at seven"


def role_of(request):
    roles = [role for role, key in KEYS.items() if f'"{key}"' in message_text(request.messages[0])]
    assert len(roles) < 2, "a prompt shows another node's output"
    return roles[0] if roles else "writer" if "You are the writer" in request.text else "chat"


def asked(bot, role):
    return [request for request in bot.llm.requests if role_of(request) == role]


def steps(*questions, persona=""):
    return json.dumps({"steps": [{"question": question, "persona": persona} for question in questions]})


def claims(*pairs):
    return json.dumps({"claims": [{"text": text, "source": source} for text, source in pairs]})


def verdicts(*triples):
    return json.dumps({"verdicts": [dict(zip(("claim", "status", "reason"), each, strict=True)) for each in triples]})


def table(**replies):
    """A roundtable that agrees on two claims, but for the nodes given. A reply may be a function of the request."""
    usual = {
        "planner": steps("What does a kopi susu cost?"),
        "worker": claims((PRICE, "Shop.md"), (HOURS, "Shop.md")),
        "critic": '{"challenges": []}',
        "consensus": verdicts((1, "agreed", ""), (2, "agreed", "")),
        "writer": "The written report.",
        "chat": "ok",
    }

    def script(request):
        reply = (usual | replies)[role_of(request)]
        return reply(request) if callable(reply) else reply

    return script


def seen(bot, chat=OWNER):
    return len(bot.tg.messages(chat))


def gate(bot, question="What should we charge for a kopi susu?", label="Approve", user=OWNER):
    before = seen(bot, user)
    bot.say(f"/roundtable {question}", user)
    return bot.expect_button(label, user, before)


def approve(bot, plan, label="Approve", user=OWNER):
    before = seen(bot, user)
    bot.tap(plan, label, user)
    return bot.expect("📄", user, before)


def saved(bot, message):
    return bot.read(message.text.rpartition("📄 ")[2])


def sql(bot, statement, *values):
    with closing(sqlite3.connect(bot.home / ".kala" / "kala.db", timeout=10)) as db, db:
        return db.execute(statement, values).fetchall()


def idle(bot):
    return not sql(bot, "SELECT 1 FROM runs WHERE finished IS NULL")
