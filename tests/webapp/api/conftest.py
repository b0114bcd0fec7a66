import pytest
from django.core.cache import cache

from tests.site import Program
from webapp.learning import trials


@pytest.fixture
def program(project, lead):
    return Program(lead, project)


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    """No worker runs meanwhile, and one test's requests must not count against another."""
    monkeypatch.setattr(trials, "_SECONDS_TO_WAIT", 0)
    cache.clear()
