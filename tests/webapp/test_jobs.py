import pytest
from django.db import OperationalError
from django.urls import reverse
from django.utils import timezone

from webapp.jobs import attempts, recovery
from webapp.jobs.models import QUEUES, Job, Kind, State, Worker
from webapp.jobs.requests import request_job
from webapp.projects.lifecycle import create_project
from webapp.projects.models import Project
from workers import app, watch


@pytest.fixture
def job(project):
    request_job(project.pk, Kind.FIT)
    return Job.objects.get()


def fall_silent():
    Job.objects.update(touched_at=timezone.now() - 2 * recovery.SILENCE)
    recovery.sweep()


def status_page(client, project):
    return client.get(reverse("panel", args=[project.pk, "status"])).text


def test_requests_coalesce_to_one_running_and_one_waiting(job, project):
    request_job(project.pk, Kind.FIT)
    assert attempts.claim(job.pk, "first")
    assert not attempts.claim(job.pk, "second")
    for _ in range(3):
        request_job(project.pk, Kind.FIT)
    waiting = Job.objects.get(state=State.WAITING)
    assert not attempts.claim(waiting.pk, "second")


def test_a_job_is_sent_only_once_its_transaction_commits(
    project, woken, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        request_job(project.pk, Kind.FIT)
        assert woken == []
    assert woken == ["fast"]


def test_a_failure_shows_its_cause_and_can_be_retried(job, project, lead_client):
    def break_down(attempt):
        raise MemoryError("<no room>")

    attempts.run(job.pk, "worker", break_down)
    assert "MemoryError: &lt;no room&gt;" in status_page(lead_client, project)
    for _ in range(2):
        lead_client.post(reverse("retry", args=[project.pk, job.pk]))
    attempts.run(Job.objects.get().pk, "worker", lambda attempt: None)
    assert not Job.objects.exists()


def test_a_silent_workers_job_runs_again_and_its_late_results_do_not_count(job, woken):
    stale = attempts.claim(job.pk, "silent")
    fall_silent()
    assert woken == ["fast"]
    assert attempts.claim(job.pk, "next")
    with pytest.raises(attempts.SupersededError), stale.saving():
        pass


def test_a_heartbeat_keeps_a_long_job_alive(job):
    def work_long(attempt):
        Job.objects.update(touched_at=timezone.now() - 2 * recovery.SILENCE)
        watch.keep_alive(set())
        recovery.sweep()
        assert attempt.row.exists()

    attempts.run(job.pk, "busy", work_long)
    assert not Job.objects.exists()


def test_a_job_that_kills_three_workers_fails(job, project, lead_client):
    for _ in range(3):
        assert attempts.claim(job.pk, "doomed")
        fall_silent()
    assert "It was cut short 3 times" in status_page(lead_client, project)


def test_a_job_waits_again_when_the_database_went_away(job):
    def lose_the_database(attempt):
        raise OperationalError("the server closed the connection")

    attempts.run(job.pk, "worker", lose_the_database)
    assert Job.objects.get().state == State.WAITING


@pytest.fixture
def handled(monkeypatch):
    jobs = []
    monkeypatch.setattr(app, "handle", lambda attempt: jobs.append(attempt.job))
    return jobs


def test_a_message_that_comes_twice_runs_its_job_once(job, handled):
    assert [app.run_next("fast", "worker") for _ in range(2)] == [True, False]
    assert len(handled) == 1


def test_projects_take_turns_however_many_jobs_one_asks_for(project, lead, handled):
    other = create_project(Project(name="Storm"), lead)
    for owner, count in (project, 4), (other, 2):
        for subject in range(count):
            request_job(owner.pk, Kind.RUN, subject)
    while app.run_next("slow", "worker"):
        pass
    assert "".join(job.project.name[0] for job in handled) == "FSFSFF"


def test_long_jobs_are_left_to_a_gpu_while_there_is_one(project, handled):
    request_job(project.pk, Kind.RUN)
    recovery.beat("slow-gpu-0-1@rented", "slow")
    recovery.beat("slow-2@home", "slow")
    assert not app.run_next("slow", "slow-2@home")
    Worker.objects.filter(name__endswith="rented").update(
        seen_at=timezone.now() - 2 * recovery.SILENCE
    )
    assert app.run_next("slow", "slow-2@home")


def test_a_missing_worker_is_reported(project, lead_client):
    for queue in QUEUES.values():
        recovery.beat(queue, queue)
    assert "No worker" not in status_page(lead_client, project)
    Worker.objects.filter(queue="fast").update(seen_at=timezone.now() - recovery.SILENCE)
    assert "No worker is running for training." in status_page(lead_client, project)
