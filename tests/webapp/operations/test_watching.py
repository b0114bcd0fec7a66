import json
import logging
import shutil

import pytest
from django.urls import reverse
from prometheus_client.parser import text_string_to_metric_families

from tests.running_site import wait_for
from tests.site import import_text
from webapp.config.logs import JsonLines, PlainLines
from webapp.jobs import attempts, recovery
from webapp.jobs.models import Job, Kind
from webapp.jobs.requests import request_job
from webapp.jobs.supervisor import supervised_workers

SECRET = "Zanmi Klodèt"


def fail(attempt):
    raise ValueError(f"could not read {SECRET}")


@pytest.mark.parametrize("lines", [JsonLines(), PlainLines()])
def test_logs_hold_no_text_and_no_links_token(project, lead_client, caplog, lines):
    caplog.set_level(logging.INFO, "webapp")
    import_text(project, f"text\n{SECRET}\n")
    attempts.run(Job.objects.get(kind=Kind.FIT).pk, "worker", fail)
    lead_client.get(reverse("items", args=[project.pk]), {"q": SECRET})
    lead_client.get("/join/Zanmi/")
    logging.getLogger("a.library").error("could not read %r", SECRET)
    written = "\n".join(map(lines.format, caplog.records))
    assert "Zanmi" not in written
    assert all(words in written for words in ("ValueError", "<slug:token>", "could not read"))


def test_a_requests_line_says_what_it_cost(project, lead_client, caplog):
    caplog.set_level(logging.INFO, "webapp")
    lead_client.get(reverse("items", args=[project.pk]))
    line = json.loads(JsonLines().format(caplog.records[-1]))
    assert (line["route"], line["status"]) == ("/projects/<int:project_id>/items/", 200)
    assert line["queries"] > 1


def test_metrics_need_their_token(project, lead_client, settings):
    def read(token):
        return lead_client.get("/metrics", headers={"Authorization": f"Bearer {token}"})

    assert read("").status_code == 401
    settings.METRICS_TOKEN = "word"
    assert read("other").status_code == 401
    import_text(project, "text\none\ntwo\n")
    families = text_string_to_metric_families(read("word").text)
    values = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    assert values["dragoman_items",] == 2
    assert values["dragoman_jobs", "fast", "waiting"] == 1
    assert values["dragoman_workers", "fast"] == 0


def test_the_page_of_workers_shows_what_each_does_but_no_cause(project, lead_client):
    for kind in Kind.FIT, Kind.EXPORT:
        request_job(project.pk, kind)
    recovery.beat("fast-1@home", "fast")
    attempts.claim(Job.objects.get(kind=Kind.FIT).pk, "fast-1@home")
    attempts.run(Job.objects.get(kind=Kind.EXPORT).pk, "other", fail)
    page = lead_client.get(reverse("workers")).text
    assert "<strong>Training</strong> for <bdi>Flood" in page
    assert "Making a dataset failed" in page
    assert ("--queues slow" in page, "--queues fast" in page, SECRET in page) == (
        True,
        False,
        False,
    )


def test_a_librarys_line_keeps_the_cause_of_a_failed_connection(caplog):
    logging.getLogger("a.library").error("no %s: %s.\n%s", SECRET, ConnectionError("refused"), "")
    assert PlainLines().format(caplog.records[0]).endswith("no …: ConnectionError: refused.")


@pytest.mark.django_db(transaction=True)
def test_a_worker_that_crashes_at_every_start_is_missing(monkeypatch, caplog):
    monkeypatch.setattr("sys.executable", shutil.which("false"))
    monkeypatch.setattr("webapp.jobs.supervisor._SECONDS_BETWEEN_STARTS", 0)
    with supervised_workers(["fast"]):
        wait_for(lambda: caplog.text.count("exited with 1") > 1)
        assert "fast" in recovery.unserved_queues()
