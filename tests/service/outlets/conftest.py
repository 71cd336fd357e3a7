import pytest

from hebbtrack_workers.hosting.pacing import Backoff
from tests.support.broker import Broker
from tests.support.receiver import receiving


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(Backoff, "FIRST_S", 0.005)
    monkeypatch.setattr(Backoff, "LONGEST_S", 0.05)


@pytest.fixture
def receiver():
    with receiving() as receiver:
        yield receiver


@pytest.fixture
def broker(tmp_path):
    """Not started yet."""
    broker = Broker(tmp_path)
    yield broker
    broker.kill()
