"""A scripted team: a parent that delegates, children told apart by their goal, and a merge."""

import itertools
import json
import threading

from tests.fakes.fake_llm import message_text
from tests.harness import OWNER, call, plays

_numbers = itertools.count()


def is_child(request):
    return "You are a subagent" in request.text


def goal_of(request):
    return message_text(request.messages[1]).partition("\n")[0]


class Team:
    def __init__(self, bot, children, merge="merged"):
        """`children` is a script, or a script for each goal."""
        self.bot, self.children, self.merge = bot, children, merge
        self.mark = f"batch{next(_numbers)}q"
        self.parent = plays("ok")
        self.results = None
        bot.llm.script = self.script

    def script(self, request):
        if is_child(request):
            return (self.children if callable(self.children) else self.children[goal_of(request)])(request)
        if '{"results"' in request.last_user_text:
            text = request.last_user_text
            self.results = json.JSONDecoder().raw_decode(text[text.index('{"results"') :])[0]["results"]
            return f"{self.mark} {self.merge}" if isinstance(self.merge, str) else self.merge(request)
        return self.parent(request)

    def delegate(self, **arguments):
        self.parent = plays(call("delegate_task", **arguments), "on it")
        self.bot.ask("please see to this for me", "on it")
        self.parent = plays("ok")
        return self

    def merged(self):
        return self.bot.expect(self.mark, OWNER)

    def requests(self, goal=None):
        return [each for each in self.bot.llm.requests if is_child(each) and goal in (None, goal_of(each))]


class Gate:
    """A script that holds its reply until it is opened."""

    def __init__(self, reply="late"):
        self.reply, self._reached, self._open = reply, threading.Event(), threading.Event()

    def __call__(self, request):
        self._reached.set()
        self._open.wait(60)
        return self.reply(request) if callable(self.reply) else self.reply

    def reached(self):
        assert self._reached.wait(60)

    def open(self):
        self._open.set()


def goals(*names):
    return [{"goal": name} for name in names]
