"""One bot with a calendar and a mailbox, which this folder's tests share."""

import pytest

from tests.harness import Bot
from tests.servers import DOVECOT, Authority, Dovecot, Radicale, Smtp


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="session")
def radicale(authority):
    with Radicale(authority) as server:
        yield server


@pytest.fixture(scope="session")
def dovecot(authority):
    if not DOVECOT:
        pytest.skip("Dovecot is not installed")
    with Dovecot(authority) as server:
        yield server


@pytest.fixture(scope="session")
def smtp(authority):
    with Smtp(authority) as server:
        yield server


@pytest.fixture(scope="session")
def running(tmp_path_factory, radicale, dovecot, smtp):
    with Bot(tmp_path_factory.mktemp("bot")) as shared:
        yield shared.start(**radicale.settings | dovecot.settings | smtp.settings, KALA_TIMEZONE="Asia/Jakarta")
