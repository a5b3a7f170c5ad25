import itertools
from email.message import EmailMessage

from tests.harness import OWNER, plays, results

_marks = itertools.count()


def use(bot, *calls, **where):
    """Have the starter vault's Narada make these calls."""
    return bot.use(*calls, text="/narada go on", **where)


def tapped(bot, label, *calls):
    """The question that the calls led to, and their results after a tap on this button."""
    mark, before = f"tapped{next(_marks)}q", len(bot.tg.messages(OWNER))
    bot.llm.script = plays(*calls, mark)
    bot.say("/narada go on")
    question = bot.expect_button(label, after=before)
    text = question.text
    bot.tap(question, label)
    bot.expect(mark)
    return text, results(bot.llm.requests[-1])


def letter(subject="Invoice", body="Please pay.", html=None, attachment=None, **headers):
    message = EmailMessage()
    for name, value in {"From": "Budi <budi@example.org>", "To": "sari@example.com", **headers}.items():
        message[name.replace("_", "-")] = value
    message["Subject"] = subject
    message.set_content(html or body, subtype="html" if html else "plain")
    if attachment:
        message.add_attachment(attachment[1], "application", "octet-stream", filename=attachment[0])
    return message.as_bytes()


def ics(*events):
    """Each event is its lines, divided by bars."""
    parts = "".join(f"BEGIN:VEVENT|DTSTAMP:20300101T000000Z|{event}|END:VEVENT|" for event in events)
    return f"BEGIN:VCALENDAR|VERSION:2.0|PRODID:test|{parts}END:VCALENDAR|".replace("|", "\r\n").encode()
