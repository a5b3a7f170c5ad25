from bot.core.snapshot import Persona
from bot.dispatch.overlaps import find_overlaps
from tests.dispatch.conftest import TEAM


def overlaps(*personas, **options):
    return find_overlaps(personas, **options)


def test_distinct_personas_do_not_overlap():
    assert find_overlaps(TEAM.personas) == []
    assert overlaps(Persona("A"), Persona("B")) == []


def test_a_shared_trigger_is_located_and_names_both():
    first, second = Persona("Ana", "a.md", triggers=("cek stok",)), Persona("Budi", "b.md", triggers=("Cek stoknya",))
    (problem,) = overlaps(
        first, second, locate=lambda persona, phrase: {("Budi", "Cek stoknya"): 7}[persona.name, phrase]
    )
    assert (problem.path, problem.line, problem.severity) == ("b.md", 7, "warning")
    assert all(part in problem.message for part in ("Ana", "Budi", "a.md", "cek stok", "Remove"))


def test_the_same_scope_in_another_language_overlaps():
    (problem,) = overlaps(Persona("Ana", domain="Stok dan gudang"), Persona("Budi", "b.md", domain="Warehouse, stock"))
    assert (problem.path, problem.line) == ("b.md", 1)
    assert "scope" in problem.message
