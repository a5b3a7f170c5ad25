import re
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
LOCK = (ROOT / "requirements.lock").read_text()


def test_the_lock_names_no_host():
    assert "://" not in LOCK


def test_the_lock_pins_every_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    groups = (project["project"]["optional-dependencies"], project["dependency-groups"])
    wanted = [*project["project"]["dependencies"], *(line for g in groups for lines in g.values() for line in lines)]
    pins = dict(re.findall(r"(?m)^([\w.-]+)==(\S+)", LOCK))
    for requirement in map(Requirement, wanted):
        pin = pins.get(canonicalize_name(requirement.name))
        assert pin and pin in requirement.specifier, f"{requirement} is not locked. Run `make lock`."
