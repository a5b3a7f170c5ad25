"""Take the README's picture: `python -m scripts.picture`. It needs Chromium and a font with emoji.

The real `kala run` plays three scenes behind the fake Telegram, on a scripted model. The picture shows each note as it
is on disk afterwards, the messages as Telegram received them, and how often the model was called.
The watch is hurried along with `/routines run`, and those commands are left out.
"""

import shutil
import tempfile
import time
from datetime import UTC, datetime, timedelta
from html import escape
from pathlib import Path

from playwright.sync_api import sync_playwright
from telegram import Message

from tests.fakes.fake_llm import Reply
from tests.harness import OWNER, Bot, buttons, eventually
from tests.integrations.site import Site

OUT = Path(__file__).parents[1] / "docs" / "kala.png"
STYLE = """
body { margin: 0; padding: 18px; display: grid; grid: auto auto 1fr auto / repeat(3, 330px); grid-auto-flow: column;
       column-gap: 18px; width: max-content; background: white; font: 14px/1.4 Inter, sans-serif; color: #1b1f24 }
h2 { margin: 0 0 8px; font-size: 16px }
.note { background: #26232e; color: #e4e0ee; padding: 10px 12px; border-radius: 10px 10px 0 0; white-space: pre-wrap;
        font: 12px/1.5 monospace }
.note i { display: block; margin-bottom: 6px; color: #b39df5; font-style: normal }
.chat { background: #d9e6d0; padding: 10px; border-radius: 0 0 10px 10px; gap: 6px;
        display: flex; flex-direction: column }
.chat > div { max-width: 86%; align-self: start }
.chat p { margin: 0; padding: 6px 10px; border-radius: 12px; background: white; white-space: pre-wrap }
.chat .own { align-self: end } .own p { background: #effedd }
.chat span { display: inline-block; margin: 3px 3px 0 0; padding: 4px 7px; border-radius: 7px; font-size: 12px;
             background: #0005; color: white }
footer { margin-top: 8px; color: #57606a }
"""
PERSONA = """# Agent: Semar

> Scope: Advice on hard decisions

## Trigger Phrases
"minta wejangan", "need advice"
"""


class Scene:
    def __init__(self, bot):
        self.bot, self.bubbles, self.began = bot, [], time.monotonic()

    def say(self, text):
        self.bot.say(text)
        self.bubbles.append(f'<div class="own"><p>{escape(text)}</p></div>')

    def show(self, text):
        """Wait for Kala's message that ends in this text, and keep it as it looks now."""
        shown = eventually(lambda: next((m for m in self.bot.tg.messages(OWNER) if m.text.endswith(text)), None))
        sent = {"message_id": 1, "date": 1, "chat": {"id": OWNER, "type": "private"}}
        html = Message.de_json(sent | {"text": shown.text, "entities": shown.entities}).text_html
        labels = "".join(f"<span>{escape(label)}</span>" for label in buttons(shown))
        self.bubbles.append(f"<div><p>{html}</p>{labels}</div>")

    def column(self, title, path, counted):
        calls = len(self.bot.llm.since(self.began))
        note = f'<div class="note"><i>{path}</i>{escape(self.bot.read(path).strip())}</div>'
        chat = f'<div class="chat">{"".join(self.bubbles)}</div>'
        return f"<h2>{title}</h2>{note}{chat}<footer>Model calls {counted}: <b>{calls}</b></footer>"


def specialist(bot):
    scene, path = Scene(bot), "Shared/Agents/Agent-Semar.md"
    advice = "Warung pertama sudah bisa jalan seminggu tanpamu? Kalau belum, mulai dari situ."
    bot.llm.script = lambda _: advice
    bot.write(path, PERSONA)
    scene.say("minta wejangan: buka cabang atau tidak?")
    scene.show(advice)
    return scene.column("A note is a specialist", path, "to route and answer")


def task(bot):
    scene, path, now = Scene(bot), "Projects/Kedai.md", datetime.now(UTC) + timedelta(seconds=5)
    bot.write(
        path, f"# Kedai\n\n- [ ] Order milk ⏰ {now:%F %R}\n- [ ] Pay the rent ⏰ {now:%F %R}\n- [ ] Fix the grinder\n"
    )
    bot.tap(bot.expect("Order milk"), "Done")
    eventually(lambda: "[x]" in bot.read(path) and not buttons(bot.expect("Order milk")))
    bot.expect("Pay the rent")
    time.sleep(1)
    for message in bot.tg.messages(OWNER):
        scene.show(message.text)
    return scene.column("A checkbox rings, and a tap ticks it", path, "for both")


def watch(bot, site):
    scene, path, news = Scene(bot), "Shared/Routines/Beans.md", "Arabica went up from Rp 92,000 to Rp 98,000 a kilo."
    bot.llm.script = lambda request: Reply(news if "98,000" in request.text else "[SILENT]")
    bot.write(path, f"---\nevery: 30m\nwatch: {site.url}/prices\n---\nTell me if a price went up.\n")
    for price in [92] * 11 + [98]:
        site.serve("/prices", f"<article><p>Arabica: Rp {price},000 a kilo</p></article>")
        bot.ask("/routines run Beans")
        time.sleep(1)
    scene.show(news)
    return scene.column("A watch is free until something changes", path, f"in {site.paths.count('/prices')} looks")


def main():
    with tempfile.TemporaryDirectory() as home, Site() as site, Bot(Path(home)) as bot:
        bot.start(KALA_TIMEZONE="UTC", KALA_WEB_ALLOW_HOSTS=site.host)
        columns = task(bot), watch(bot, site), specialist(bot)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(device_scale_factor=1.5)
        page.set_content(f"<!doctype html><style>{STYLE}</style><body>{''.join(columns)}")
        page.locator("body").screenshot(path=OUT)


if __name__ == "__main__":
    main()
