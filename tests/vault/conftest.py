import pytest

from bot.app import REGISTRY
from bot.vault.snapshot.loader import read_snapshot


class Vault:
    def __init__(self, root):
        self.root = root

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def persona(self, name, content=None):
        return self.write(f"Shared/Agents/Agent-{name}.md", f"# Agent: {name}\n" if content is None else content)

    def read(self):
        return read_snapshot(self.root, REGISTRY.builtins)


@pytest.fixture
def vault(tmp_path):
    (tmp_path / "vault").mkdir()
    return Vault(tmp_path / "vault")
