import io
import json

import pytest

from bot.cli.route import route
from bot.core.errors import KalaError

ROWS = [
    {"text": "cek stok", "personas": ["abimanyu"]},
    {"text": "hitung kas", "personas": ["Abimanyu"]},
    {"text": "hmm", "personas": ["Bagong"]},
    {"text": "cek stok dan hitung kas", "personas": ["Bagong", "Abimanyu"]},
    {"text": "halo", "personas": []},
    {"text": "cek stok ya", "personas": ["Kala"]},
]


@pytest.fixture(autouse=True)
def vault(tmp_path, monkeypatch):
    (agents := tmp_path / "vault/Shared/Agents").mkdir(parents=True)
    for name, trigger in {"Abimanyu": "cek stok", "Bagong": "hitung kas"}.items():
        (agents / f"Agent-{name}.md").write_text(f'# Agent: {name}\n\n## Trigger Phrases\n"{trigger}"\n')
    (tmp_path / "vault/SOUL.md").write_text('# Kala\n\n## Dispatch Rules\n- "buka cabang" -> Bagong then Abimanyu\n')
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KALA_VAULT", raising=False)


def test_one_message_as_json(capsys):
    assert route("aku mau buka cabang", True, None) == 0
    shown = json.loads(capsys.readouterr().out)
    assert (shown["mode"], shown["personas"], shown["step"]) == ("sequence", ["Bagong", "Abimanyu"], "rule")
    assert "buka cabang" in shown["reason"]


def test_one_message_as_text(capsys):
    route("cekin stoknya dan hitung kas", False, None)
    shown = capsys.readouterr().out
    assert shown.startswith("Abimanyu + Bagong\n")
    assert "matched: cekin stoknya, hitung kas" in shown


@pytest.mark.parametrize("as_json", [True, False])
def test_stdin_gives_one_line_for_each_line(capsys, monkeypatch, as_json):
    data = b"\xef\xbb\xbfcek stok\r\n\n\xff\rx\xe2\x80\xa8y\nhitung kas"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    route(None, as_json, None)
    lines = capsys.readouterr().out.splitlines()
    names = [(json.loads(line)["personas"] or ["Kala"])[0] if as_json else line.split()[0] for line in lines]
    assert names == ["Abimanyu", "Kala", "Kala", "Bagong"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_eval_scores_the_rows_and_shows_confusions(capsys, tmp_path, encoding):
    (rows := tmp_path / "rows.jsonl").write_bytes("\r\n".join(map(json.dumps, ROWS)).encode(encoding))
    route(None, True, rows)
    report = json.loads(capsys.readouterr().out)
    assert (report["coverage"], report["precision"], report["false_routes"]) == (2 / 4, 2 / 3, 1 / 2)
    assert [mistake["line"] for mistake in report["mistakes"]] == [2, 6]
    route(None, False, rows)
    shown = capsys.readouterr().out
    assert all(part in shown for part in ("66.7%", "1  Abimanyu -> Bagong", "1  Kala -> Abimanyu"))


@pytest.mark.parametrize("row", ["{oops", '{"text": 1, "personas": []}', "[]", '{"text": "x", "personas": ["Togog"]}'])
def test_eval_names_the_line_of_a_bad_row(tmp_path, row):
    (rows := tmp_path / "rows.jsonl").write_text(f"{json.dumps(ROWS[0])}\n\n{row}\n")
    with pytest.raises(KalaError, match=r"rows\.jsonl:3: "):
        route(None, False, rows)


def test_eval_names_a_missing_file(tmp_path):
    with pytest.raises(KalaError, match=r"absent\.jsonl"):
        route(None, False, tmp_path / "absent.jsonl")
