"""docker/compose.yaml's commands and settings as plain processes, which share no folder.

They need DATABASE_URL and REDIS_URL. moto stands in for S3, and `Browser` for the proxy.
"""

import io
import json
import os
import re
import secrets
import socket
import subprocess
import sys
import zipfile
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import urlsplit

import boto3
import psycopg
import pytest
import requests
import yaml
from moto.server import ThreadedMotoServer

from ml_core import runner
from tests.invented import as_csv, messages
from tests.running_site import FROM_CHECKOUT, embedded_environment, running_site, wait_for

COMPOSE = yaml.safe_load((Path(__file__).parents[3] / "docker/compose.yaml").read_text())
DOMAIN = "labels.example"
SECRET = "Zanmi Klodèt anba dekonm"

pytestmark = pytest.mark.skipif(
    not {"DATABASE_URL", "REDIS_URL"} <= set(os.environ), reason="needs PostgreSQL and Redis"
)


class Browser:
    def __init__(self, url):
        self.url, self.cookies, self.headers = url, {}, {}

    def go(self, path, **form):
        """Open a page or, given `data` or `files`, send a form. A redirection is not followed."""
        headers = {"X-CSRFToken": self.cookies.get("csrftoken", ""), **self.headers}
        with requests.Session() as session:
            session.trust_env = False
            response = session.request(
                "POST" if form else "GET",
                self.url + path,
                headers=headers,
                cookies=self.cookies,
                allow_redirects=False,
                timeout=60,
                **form,
            )
        response.raise_for_status()
        self.cookies |= {cookie.name: cookie.value for cookie in response.cookies}
        return response

    def add(self, content):
        preview = self.go("/projects/1/import/", files={"file": ("a.csv", content)})
        self.go(preview.headers["Location"], data={"confirm": ""})

    def once_it_says(self, words, path):
        wait_for(lambda: words in self.go(path).text)


class Deployment(ExitStack):
    def __init__(self, home, variables):
        super().__init__()
        self.home, self.variables = home, variables

    def _options(self, service):
        (folder := self.home / secrets.token_hex(4)).mkdir()
        written = COMPOSE["services"][service]["environment"]
        fixed = {name: value for name, value in written.items() if value and "$" not in value}
        assert set(written) >= set(self.variables) - {"AWS_EC2_METADATA_DISABLED"}
        variables = fixed | self.variables | {"DRAGOMAN_DATA_DIR": str(folder)}
        return {"env": embedded_environment(**variables), "cwd": folder}

    def run(self, *command):
        options = self._options("web")
        done = subprocess.run([*FROM_CHECKOUT, *command], capture_output=True, text=True, **options)
        return done.returncode, done.stdout + done.stderr

    def start(self, service, *flags):
        options, command = self._options(service), COMPOSE["services"][service]["command"]
        with (options["cwd"] / "log").open("w") as log:
            process = subprocess.Popen(
                [*FROM_CHECKOUT, *command, *flags], stdout=subprocess.DEVNULL, stderr=log, **options
            )
        self.callback(process.wait, 30)
        self.callback(process.terminate)

    def start_web(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = str(free.getsockname()[1])
        self.start("web", "--host", "127.0.0.1", "--port", port)
        return port

    def logs(self):
        return [line for log in self.home.glob("*/log") for line in log.read_text().splitlines()]


def is_healthy(port):
    _, _, flag, script = COMPOSE["services"]["web"]["healthcheck"]["test"]
    command = [sys.executable, flag, script.replace("8000", port)]
    return not subprocess.run(command, capture_output=True).returncode


@pytest.fixture
def database():
    server, name = os.environ["DATABASE_URL"], f"dragoman_{secrets.token_hex(4)}"
    with closing(psycopg.connect(server, autocommit=True)) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        yield urlsplit(server)._replace(path=name).geturl()
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def bucket(monkeypatch):
    (server := ThreadedMotoServer("127.0.0.1", 0, verbose=False)).start()
    variables = {
        "AWS_ENDPOINT_URL": "http://{}:{}".format(*server.get_host_and_port()),
        "AWS_ACCESS_KEY_ID": "for-tests",
        "AWS_SECRET_ACCESS_KEY": "for-tests",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    boto3.client("s3").create_bucket(Bucket="dragoman")
    yield variables | {"STORAGE_URL": "s3://dragoman/site"}
    server.stop()


@pytest.fixture
def laptop(tmp_path):
    """Return the lead's browser, having backed up a running site that has a model."""
    with running_site(tmp_path) as site:
        lead, link = Browser(site.url), urlsplit(site.first_link).path
        lead.go(link)
        lead.go(link, data={"username": "lead", "password1": SECRET, "password2": SECRET})
        lead.go("/projects/new/", data={"name": "Flood"})
        lead.add(as_csv(messages(60)))
        wait_for(lambda: site.sql("SELECT 1 FROM learning_modelstate WHERE active_id"))
        command = [*FROM_CHECKOUT, "backup", "--data-dir", "data", "backup.zip"]
        subprocess.run(command, env=embedded_environment(), cwd=tmp_path, check=True)
    return lead


def test_a_laptops_work_moves_to_several_machines_and_goes_on(laptop, database, bucket, tmp_path):
    variables = bucket | {
        "DATABASE_URL": database,
        "REDIS_URL": os.environ["REDIS_URL"],
        "DRAGOMAN_SECRET_KEY": (tmp_path / "data/secret-key").read_text(),
        "DRAGOMAN_URL": f"https://{DOMAIN}",
        "DRAGOMAN_METRICS_TOKEN": "word",
    }
    with Deployment(tmp_path, variables) as deployment:
        assert "items: 60" in deployment.run("restore", tmp_path / "backup.zip")[1]
        ports = [deployment.start_web() for _ in range(2)]
        for service in "fast-worker", "slow-worker":
            deployment.start(service)
        assert deployment.run("manage", "check", "--deploy", "--fail-level", "WARNING")[0] == 0
        wait_for(lambda: all(map(is_healthy, ports)))
        first, second = (Browser(f"http://127.0.0.1:{port}") for port in ports)
        first.headers = {"Host": DOMAIN}
        assert first.go("/").headers["Location"] == f"https://{DOMAIN}/"
        for lead in first, second:
            lead.cookies = laptop.cookies
            lead.headers = {"Host": DOMAIN, "X-Forwarded-Proto": "https"}
            lead.headers["Origin"] = variables["DRAGOMAN_URL"]

        model = first.go("/projects/1/model/1/download/").content
        zipfile.ZipFile(io.BytesIO(model)).extractall(tmp_path / "model")
        (folder,) = (tmp_path / "model").iterdir()
        assert runner.load(folder).predict(["trapped"]) == ["definitely_urgent"]
        first.add(f"text\n{SECRET} trapped bleeding\n")
        second.once_it_says(SECRET, "/projects/1/triage/")
        second.go("/projects/1/export/", data={"format": "csv", "content": "all"})
        fields = {"from-train": "train", "set-encoder": "none"}
        run = second.go("/projects/1/methods/classifier/", data=fields)
        first.once_it_says("Download version 1", "/projects/1/export/")
        assert first.go("/projects/1/datasets/1/").content.startswith(b"PK")
        first.once_it_says("Done", run.headers["Location"])

        check = COMPOSE["services"]["fast-worker"]["healthcheck"]["test"]
        assert deployment.run(*check[2:])[0] == 0
        first.headers = {"Authorization": "Bearer word"}
        assert re.search("^dragoman_broker_up 1", first.go("/metrics").text, re.MULTILINE)
    lines = list(map(json.loads, deployment.logs()))
    assert {line["level"] for line in lines} == {"info"}, lines
    assert {"import", "fit", "export", "run"} <= {line.get("kind") for line in lines}
    assert "Zanmi" not in str(lines)
    assert not list(tmp_path.glob("*/scratch/*"))
