"""A third language is one file, added to a copy of the program as CONTRIBUTING.md describes."""

import shutil
import subprocess
import sys

import pytest

from bot.locale import FOLDER
from tests.harness import OWNER, Bot, eventually

ROOT = FOLDER.parents[1]
FRENCH = {
    "List the commands": "Lister les commandes",
    "There is no persona called {name}. See /team.": "Personne ne s'appelle {name}. Voir /team.",
    "There is no /{command}. See /help and /team.": "Pas de /{commande}.",
    "The message addresses {names}.": "Le message s'adresse à {names}.",
}


@pytest.fixture(scope="module")
def french(tmp_path_factory):
    copy = tmp_path_factory.mktemp("checkout")
    for folder in ("bot", "scripts", "vault"):
        shutil.copytree(ROOT / folder, copy / folder)
    subprocess.run([sys.executable, "-m", "scripts.catalogs", "fr"], cwd=copy, check=True)
    catalog = copy / "bot/locale/fr.po"
    text = catalog.read_text("utf-8")
    for english, translated in FRENCH.items():
        text = text.replace(f'msgid "{english}"\nmsgstr ""', f'msgid "{english}"\nmsgstr "{translated}"')
    catalog.write_text(text, "utf-8")
    with Bot(tmp_path_factory.mktemp("bot")) as bot:
        yield bot.start(PYTHONPATH=str(copy))


def ask(bot, text, expected="", app="fr-FR"):
    sender = {"id": OWNER, "is_bot": False, "first_name": "Owner", "language_code": app}
    return bot.ask(text, expected, **{"from": sender}).text


def test_it_has_a_menu(french):
    def menus():
        return [each.params for each in french.tg.calls_to("setMyCommands") if each.params.get("language_code") == "fr"]

    assert {"command": "help", "description": "Lister les commandes"} in eventually(menus)[0]["commands"]


def test_it_follows_the_telegram_app_whatever_the_person_writes(french):
    ask(french, "@Srikandi what do you think of this?")
    assert "Le message s'adresse à Srikandi." in ask(french, "/why", "Reason")
    assert "Personne ne s'appelle Togog." in ask(french, "/agent Togog", "Togog")
    assert "There is no persona called Togog." in ask(french, "/agent Togog", "Togog", app="en")


def test_a_missing_or_mistyped_translation_falls_back_to_english(french):
    assert "New conversation" in ask(french, "/new", "🆕")
    assert "There is no /nosuch." in ask(french, "/nosuch", "nosuch")


def test_its_name_reaches_the_model(french):
    ask(french, "riset kopi dan cek server")
    eventually(lambda: "Their language is French." in str(french.llm.requests))
