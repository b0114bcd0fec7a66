import signal
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import psutil
import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.running_site import FROM_CHECKOUT, embedded_environment, running_site, wait_for
from webapp.jobs.models import QUEUES

ROOT = Path(__file__).parents[2]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_workers_end_with_the_server(tmp_path, ending):
    with running_site(tmp_path) as site:
        workers = site.process.children()
        assert len(workers) == len(set(QUEUES.values()))
        site.process.send_signal(ending)
        assert site.process.wait(30) == (-ending if ending == signal.SIGKILL else 0)
        wait_for(lambda: all(map(has_ended, workers)))


def test_the_defaults_are_safe(tmp_path):
    with running_site(tmp_path) as site:
        listening = [c for c in site.process.net_connections() if c.status == psutil.CONN_LISTEN]
        assert [connection.laddr.ip for connection in listening] == ["127.0.0.1"]
        assert (tmp_path / "data").stat().st_mode & 0o077 == 0
        assert len((tmp_path / "data" / "secret-key").read_text()) >= 50
        with pytest.raises(HTTPError, match="404") as missing:
            urlopen(f"{site.url}/nothing/")
        assert b"DEBUG" not in missing.value.read()
        with pytest.raises(HTTPError, match="400"):
            urlopen(Request(f"{site.url}/sign-in/", headers={"Host": "other.example"}))


def test_a_second_start_says_what_is_in_its_way(tmp_path):
    def start(*flags):
        command = [*FROM_CHECKOUT, "start", *flags]
        return subprocess.run(command, env=embedded_environment(), capture_output=True, text=True)

    with running_site(tmp_path) as site:
        port = site.url.rpartition(":")[2]
        same_data = start("--port", "0", "--data-dir", tmp_path / "data")
        same_port = start("--port", port, "--data-dir", tmp_path / "other")
    assert "already running" in same_data.stderr
    assert "Try another --port" in same_port.stderr
    assert same_data.returncode == same_port.returncode == 1


def test_a_wheel_holds_all_that_start_needs(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    installed = tmp_path / "installed"
    zipfile.ZipFile(wheel).extractall(installed)
    assert (installed / "ml_core/classify/starter/weights.safetensors").exists()
    assert (installed / "webapp/projects/sample.tsv").exists()
    command = (sys.executable, installed / "webapp/config/cli.py")
    with running_site(tmp_path, command, PYTHONPATH=str(installed), PYTHONSAFEPATH="1") as site:
        assert b"Password again" in urlopen(site.first_link).read()
        assert b"Mot de passe" in urlopen(f"{site.first_link}?language=fr").read()
        assert urlopen(f"{site.url}/static/label.js").status == 200
