import socket

import pytest

from bot.config.settings import Settings
from bot.integrations import Integrations
from tests.integrations.site import Site


@pytest.fixture
def site():
    with Site() as fresh:
        yield fresh


@pytest.fixture
def private_site():
    """A second site, which the guard is never told to allow."""
    with Site() as fresh:
        yield fresh


@pytest.fixture
def dns(monkeypatch):
    """A resolver that knows only what a test tells it, so that no look-up leaves the machine."""
    real = socket.getaddrinfo

    def resolver(host, port, *arguments, **options):
        if host != "127.0.0.1":
            resolver.asked.append(host)
        if not (answers := resolver.names.get(host)):
            raise socket.gaierror("unknown name")
        return [entry for answer in answers for entry in real(answer, port, type=socket.SOCK_STREAM)]

    resolver.names, resolver.asked = {"127.0.0.1": ["127.0.0.1"], "localhost": ["127.0.0.1"]}, []
    monkeypatch.setattr(socket, "getaddrinfo", resolver)
    return resolver


@pytest.fixture
def home(tmp_path, monkeypatch):
    folder = tmp_path / "bots" / "kala"
    (folder / "vault" / "Inbox").mkdir(parents=True)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
async def make(home):
    """Builds an Outside in `home` with the given settings."""
    made = []

    def build(**settings):
        made.append(Integrations(Settings(**{"vault": home / "vault", "data_dir": home / ".kala", **settings})))
        return made[-1]

    yield build
    for outside in made:
        await outside.close()
