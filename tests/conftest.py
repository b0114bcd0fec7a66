import os

import pytest
from hypothesis import HealthCheck, settings

from tests import invented

os.environ["HF_HUB_OFFLINE"] = "1"
os.environ.pop("DRAGOMAN_VECTOR_CACHE", None)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=80,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return str(invented.save_encoder(tmp_path_factory.mktemp("encoder")))


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def lead(django_user_model):
    return django_user_model.objects.create_superuser("lead", password="river-bank-9")


@pytest.fixture
def project(lead):
    from webapp.projects.lifecycle import create_project
    from webapp.projects.models import Project

    return create_project(Project(name="Flood"), lead)


@pytest.fixture
def treebank(lead):
    from webapp.projects.lifecycle import create_project
    from webapp.projects.models import Project

    project = create_project(Project(name="Grammar", kind="treebank"), lead)
    project.encoder = "none"
    project.save()
    return project


@pytest.fixture
def lead_client(client, lead):
    client.force_login(lead)
    return client


@pytest.fixture(autouse=True)
def woken(monkeypatch):
    """The queues that the broker would have woken. Tests run the handlers themselves."""
    queues = []
    monkeypatch.setattr("webapp.jobs.broker.wake", queues.append)
    return queues
