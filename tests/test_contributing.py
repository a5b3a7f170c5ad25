"""The examples in CONTRIBUTING.md work as they are written, on a copy of the program."""

import re
import runpy
import shutil
from collections import defaultdict
from pathlib import Path

import pytest

from tests.harness import Bot, call

ROOT = Path(__file__).parents[1]
GUIDE = (ROOT / "CONTRIBUTING.md").read_text()


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    copy = tmp_path_factory.mktemp("checkout")
    for folder in ("bot", "vault"):
        shutil.copytree(ROOT / folder, copy / folder)
    files = defaultdict(str)
    for path, source in re.findall(r"```python\n# ([\w/]+\.py)[^\n]*\n(.*?)```", GUIDE, re.DOTALL):
        files[path] += source
    for path, source in files.items():
        (copy / path).parent.mkdir(parents=True, exist_ok=True)
        (copy / path).write_text(source)
    edit(copy / "bot/app.py", "FEATURES = (\n", 'FEATURES = (\n    "word_count",\n')
    declaration = copy / "bot/features/word_count/__init__.py"
    edit(declaration, "import count_words", "import count_words, stamp_count")
    edit(declaration, "[count_words]", "[count_words, stamp_count]")
    return copy


@pytest.fixture(scope="module")
def extended(copy, tmp_path_factory):
    with Bot(tmp_path_factory.mktemp("bot")) as bot:
        yield bot.start(PYTHONPATH=str(copy))


def test_the_new_feature_passes_its_own_test_and_is_in_the_help(copy, extended):
    example = runpy.run_path(copy / "tests/features/word_count/test_word_count.py")
    example["test_the_tool_and_the_command_count"](extended)
    assert "/words · Count the words of a note" in extended.ask("/help", "/help").text


def test_the_added_tool_writes(extended):
    extended.write("Teh.md", "teh manis\n")
    extended.write("Shared/Agents/Agent-Juru.md", "---\ntoolsets: [word_count]\n---\n# Agent: Juru\n")
    assert extended.use(call("stamp_count", path="Teh"), text="/juru stamp") == ["Added to Teh.md"]
    assert extended.read("Teh.md").split() == ["teh", "manis", "Words:", "2"]


def test_the_files_that_it_names_exist():
    prose = re.sub(r"```.*?```", "", GUIDE, flags=re.DOTALL)
    named = re.findall(r"`(\w+/[\w/]+\.(?:py|md|po))`", prose)
    assert len(named) > 15
    assert [path for path in named if not (ROOT / path).exists() and not (ROOT / "bot" / path).exists()] == []
